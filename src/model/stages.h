#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// One model of a sequence, before it is loaded.
struct Stage {
  std::string label;  ///< Such as the name of a pass. Labels may repeat.
  /// Throws Error if the stage is damaged. `is_last_load` says that no stage will be loaded after
  /// this one, so what the stages share can be moved instead of copied.
  std::function<Model(bool is_last_load)> load;
  /// The errors of `load` already say where the stage is, so they do not need the label in front.
  bool has_located_errors = false;
  /// The module or compilation that it belongs to. A stage follows the one before it in its group.
  std::string group;
  /// For the first of a group: an earlier stage that it is a new version of.
  std::optional<std::size_t> follows;
  /// Passes that left no stage may have run since the one before it.
  bool follows_a_gap = false;

  /// Calls its argument with operators' names and counts. That is far faster than loading.
  using ListOperators =
      std::function<void(const std::function<void(std::string_view, std::size_t)>&)>;
  /// For a stage that is only the part of the program that a pass ran on, such as one function.
  struct Part {
    std::string title;
    bool is_unchanged = false;  ///< False does not say that it has changed.
    ListOperators operators;
    /// The same part before the pass. Both are empty if that is not known.
    std::function<Model()> load_before;
    ListOperators operators_before;
  };
  std::optional<Part> part;
  std::string failure;  ///< What the compiler said, if the pass failed.
};

/// Of a node that was followed through stages: a list of maps with `stage`, `node` and `change`.
constexpr std::string_view kHistoryKey = "history";

/// A stage for a model that is loaded already.
Stage model_stage(std::string label, std::shared_ptr<const Model> model);

/// Throws Error if the model is incomplete. A stage that is cut off would read as a pass that
/// deletes the rest.
void require_whole(const Model& stage);

/// A sequence of models, the earliest first: the passes in a folder, the files given with `--from`,
/// or the graphs of one file. A stage is loaded when it is asked for, and only those used most
/// recently stay in memory. Not for use by several threads at once.
class Stages {
 public:
  /// Enough to compare each stage with the one before it, and load each only once.
  static constexpr std::size_t kDefaultCacheSize = 2;

  explicit Stages(std::vector<Stage> stages, std::size_t cache_size = kDefaultCacheSize)
      : stages_(std::move(stages)), cache_size_(cache_size) {}

  std::size_t size() const { return stages_.size(); }
  std::string_view label(std::size_t index) const { return stages_.at(index).label; }

  const Stage& about(std::size_t index) const { return stages_.at(index); }

  /// What made the stage: its label, and a word on any gap before it.
  std::string cause(std::size_t index) const;
  std::string_view group(std::size_t index) const { return stages_.at(index).group; }
  /// The stage to compare it with, if any.
  std::optional<std::size_t> previous(std::size_t index) const;

  /// Whether the stages are the steps of one run, of which each repeats a graph or has a new one.
  bool are_steps = false;

  /// Keeps only the groups that `choice` names: `jit_f` is `module_0004.jit_f`, and so is its
  /// other part. Returns false, and changes nothing, if it names none.
  bool keep_group(std::string_view choice);

  /// The stages that a user may mean by `choice`: the only one with that label, or else the one at
  /// that position from 0, or else all with that label, which are none or several.
  std::vector<std::size_t> find(std::string_view choice) const;

  /// As `find`, but `GROUP` is the last stage of that group, and `GROUP:STAGE` one in it. Either
  /// keeps only that group.
  std::vector<std::size_t> choose(std::string_view choice);

  /// The model lives as long as the pointer does, even after it has left the cache. If the stage is
  /// damaged, throws an Error that names it; the other stages can still be loaded.
  std::shared_ptr<const Model> operator[](std::size_t index);

  /// The same for a caller that needs only one stage, and wants to own it.
  Model take(std::size_t index) &&;

 private:
  Model load(std::size_t index, bool is_last_load) const;

  std::vector<Stage> stages_;
  std::size_t cache_size_;
  // By index, with the most recently used last.
  std::vector<std::pair<std::size_t, std::shared_ptr<const Model>>> cache_;
};

}  // namespace irlens
