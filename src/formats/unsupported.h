#pragma once

#include <string>
#include <string_view>

#include "formats/support/text.h"
#include "formats/support/zip.h"

namespace irlens {

/// What a file that no reader recognises seems to be, and what to do about it.
std::string why_unsupported(const Text& file);
std::string why_unsupported(const ZipArchive& archive);

}  // namespace irlens
