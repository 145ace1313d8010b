#pragma once

#include <filesystem>

#include "irlens/load.h"
#include "model/stages.h"

// One file with several graphs. Those of torch.compile, XLA and lazy tensors are read one at a
// time; any other file is read whole.
namespace irlens::log_file {

bool recognises(const std::filesystem::path& path);
bool is_log_of_mlir_passes(const std::filesystem::path& path);
Stages open(const std::filesystem::path& path, const LoadOptions& options);

}  // namespace irlens::log_file
