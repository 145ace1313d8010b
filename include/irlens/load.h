#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens {

struct LoadOptions {
  /// Where external weights are. By default, beside the model.
  std::filesystem::path external_data_dir;
  /// Do not look for external weights, and do not report them missing.
  bool ignore_external_data = false;
  /// Of a file's several graphs, the one to work on: its name, or its position from 0. A nested
  /// graph can be named too, if it reads no value from outside.
  std::string graph;
  /// For an ExecuTorch program: its `.ptd` files, where they are not named after it.
  std::vector<std::filesystem::path> ptd_files;
  /// For an ExecuTorch program: the ETRecord that was saved with it.
  std::filesystem::path etrecord;
  /// The timings of a run, from one of the profilers that docs/profiles.md lists.
  std::filesystem::path profile;
  /// Numbers for symbolic sizes, such as `{{"batch", 2}}`.
  std::map<std::string, std::int64_t> dims;
  /// Whole shapes for inputs, by name. Each entry is a number or a name: `{{"x", {"batch", "3"}}}`.
  std::map<std::string, std::vector<std::string>> input_shapes;
  /// Work out the types that an ONNX file does not state. Binding a size does so in any case.
  bool infer_shapes = true;
  /// What an ETDump counts in: `ns`, `us`, `ms` or `cycles`.
  std::string profile_unit;
};

/// Opens a file of any supported format, told by its content, or the folder of a failure bundle.
/// `-` is standard input.
/// Throws Error if it cannot be read; lesser faults become the model's diagnostics.
Model load(const std::filesystem::path& path, const LoadOptions& options = {});

/// The same for a file's contents.
Model load_bytes(std::string bytes, const LoadOptions& options = {});

}  // namespace irlens
