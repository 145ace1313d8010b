#pragma once

#include <filesystem>

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::bundle_format {

bool is_bundle(const std::filesystem::path& folder);
bool is_manifest(const Json& root);

/// The bundle's snapshot, with the failure as metadata.
Builder read(const std::filesystem::path& folder);

}  // namespace irlens::bundle_format
