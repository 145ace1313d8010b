#pragma once

#include <filesystem>

#include "irlens/load.h"
#include "model/stages.h"

// A folder of files whose names start with a number, as `irlens.record` writes them.
namespace irlens::pass_folder {

bool has_passes(const std::filesystem::path& path);
/// Any folder, so that `open` can say what it lacks.
bool recognises(const std::filesystem::path& path);
Stages open(const std::filesystem::path& folder, const LoadOptions& options);

}  // namespace irlens::pass_folder
