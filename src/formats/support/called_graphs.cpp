#include "formats/support/called_graphs.h"

#include "model/metadata_keys.h"

namespace irlens {

CalledGraphs::CalledGraphs(Builder& builder, std::vector<Declared> graphs)
    : builder_(builder), declared_(std::move(graphs)), ids_(declared_.size(), GraphId::none) {}

void CalledGraphs::start(std::size_t index, Graph::Role role, NodeId parent) {
  const unsigned depth = parent == NodeId::none ? 0 : jobs_.front().depth + 1;
  jobs_.push_back({index, depth, {builder_, declared_[index].name, role, parent}});
  ids_[index] = jobs_.back().draft.id();
}

void CalledGraphs::read_all(const Read& read) {
  const auto enter = [&](std::size_t index, bool is_wanted) {
    if (!is_wanted || ids_[index] != GraphId::none) return;
    for (start(index, Graph::Role::entry, NodeId::none); !jobs_.empty(); jobs_.pop_front()) {
      read(jobs_.front().index, jobs_.front().draft);
      jobs_.front().draft.finish();
    }
  };
  for (std::size_t index = 0; index < declared_.size(); ++index)
    enter(index, declared_[index].is_entry);
  // Callers are written after what they call, so the last is the outermost.
  for (std::size_t index = declared_.size(); index-- > 0;)
    enter(index, declared_[index].callers == 0);
  for (std::size_t index = 0; index < declared_.size(); ++index) enter(index, true);
}

void CalledGraphs::call(NodeId caller, std::string_view label, Graph::Role role,
                        std::size_t index) {
  const Declared& called = declared_[index];
  if (called.is_entry ||
      (ids_[index] != GraphId::none && builder_[ids_[index]].role != Graph::Role::function)) {
    builder_.extend(builder_[caller].attributes, builder_.copy(label),
                    Verbatim{builder_.copy(called.name)});
    return;
  }
  if (ids_[index] == GraphId::none) {
    const bool is_shared = called.callers > 1 || jobs_.front().depth == kMaxNesting;
    start(index, is_shared ? Graph::Role::function : role, is_shared ? NodeId::none : caller);
    if (is_shared) builder_.extend(builder_[ids_[index]].metadata, keys::kSharedBody, true);
  }
  builder_.attach(caller, label, ids_[index]);
}

}  // namespace irlens
