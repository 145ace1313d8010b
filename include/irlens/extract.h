#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

struct ExtractOptions {
  Selection selection;
  /// For a folder: write the weights instead of the delegates' payloads. For a snapshot: include
  /// the weights.
  bool weights = false;
  /// For snapshots only: leave out source code and all trained values.
  bool redact = false;
};

struct Extracted {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
};

/// Writes an ONNX model to `.onnx`, a snapshot to `.json`, and delegates' payloads or `.npy` files
/// to a folder. Throws Error before it would write over a file that the model is read from.
Extracted extract(const Model& model, const std::filesystem::path& output,
                  const ExtractOptions& options = {});

}  // namespace irlens
