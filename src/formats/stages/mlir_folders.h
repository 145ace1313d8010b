#pragma once

#include <filesystem>

#include "irlens/load.h"
#include "model/stages.h"

// The folders that MLIR's compilers write: the tree of --mlir-print-ir-tree-dir, IREE's phases, and
// Triton's dump of a kernel.
namespace irlens::mlir_folders {

bool recognises(const std::filesystem::path& path);
Stages open(const std::filesystem::path& folder, const LoadOptions& options);

}  // namespace irlens::mlir_folders
