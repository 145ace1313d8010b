#pragma once

#include <filesystem>
#include <string>

#include "irlens/load.h"

namespace irlens {

/// Reads `bytes`, which a framework converted from the file `original`. The model gets that file's
/// size, and its external weights are looked for beside it.
Model load_in_place_of(const std::filesystem::path& original, std::string bytes,
                       const LoadOptions& options);

}  // namespace irlens
