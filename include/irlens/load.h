#pragma once

#include <filesystem>
#include <string>

#include "irlens/model.h"

namespace irlens {

struct LoadOptions {
  /// Where external weights are. By default, beside the model.
  std::filesystem::path external_data_dir;
  /// Do not look for external weights, and do not report them missing.
  bool ignore_external_data = false;
};

/// Opens a file of any supported format, told by its content. `-` is standard input.
/// Throws Error if it cannot be read; lesser faults become the model's diagnostics.
Model load(const std::filesystem::path& path, const LoadOptions& options = {});

/// The same for a file's contents.
Model load_bytes(std::string bytes, const LoadOptions& options = {});

}  // namespace irlens
