#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens::requests {

/// The files that a request reads, and so must never write. The paths are absolute, since Python
/// may change its folder between loading and writing.
struct InputFiles {
  std::vector<std::filesystem::path> models;
  std::vector<std::filesystem::path> companions;  ///< ETRecords, profiles, earlier stages and such.

  /// Throws Error if the path is one of them.
  void refuse_to_overwrite(const std::filesystem::path& output) const;
};

/// A loaded model, and what requests need to know about where it came from.
struct Input {
  std::shared_ptr<Model> model;
  std::string title;  ///< The file's name without its folder. Empty if there is no file.
  InputFiles files;
  std::filesystem::path weights_folder;  ///< Where its external weights would be, if anywhere.
  bool has_etrecord = false;
  /// Set if it was read from a folder or a log of passes.
  std::filesystem::path passes;
  std::string chosen_graph;
  /// Set if the model is just what that file or folder holds, with nothing added or bound.
  std::filesystem::path plain_source;

  /// Throws Error if the path is one of `files`, or a weight file that the model names.
  void refuse_to_overwrite(const std::filesystem::path& output) const;

  /// One of the model's graphs, as a model of its own.
  Input with_graph(const std::string& graph) const;
  /// The model with the modules and source lines of its earlier stages, given nearest first.
  Input traced_to(const std::vector<Input>& earlier) const;
};

}  // namespace irlens::requests
