#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "irlens/explain.h"
#include "irlens/model.h"

namespace irlens {

struct Attachment {
  std::string name;
  std::function<std::string()> bytes;  ///< Called only when a bundle is written. It may throw.
};

struct BundleOptions {
  /// If this folder is not empty, the bundle goes beside it, into `failure-2`, `failure-3` and so
  /// on.
  std::filesystem::path folder;
  std::vector<Attachment> attachments;
  bool weights = false;
  /// Leave out source code, all trained values and the attachments. It overrides `weights`.
  bool redact = false;
};

struct Failure {
  std::optional<Subject> subject;
  std::string error;
  std::string traceback;
};

struct Bundle {
  std::filesystem::path folder;
  std::vector<std::string> problems;  ///< The parts that could not be written, and why.
};

/// Writes a folder that `load` opens. Home and install folders are removed from the paths in it.
/// Throws Error only if the folder cannot be made.
Bundle write_bundle(const Model& model, const Failure& failure, const BundleOptions& options);

}  // namespace irlens
