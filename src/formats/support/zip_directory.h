#pragma once

#include "formats/support/zip.h"

namespace irlens {

/// Where each entry of a zip or zip64 archive lies. Throws Error if the archive is cut off, damaged
/// or encrypted.
///
/// No library does this here, because weights are read in place. libzip and libarchive do not tell
/// where an entry lies, and minizip 1.1, which is Debian's, ignores zip64 offsets.
ZipArchive::Entries read_zip_directory(const FileRange& file);

}  // namespace irlens
