#include "formats/support/called_graphs.h"

#include "model/metadata_keys.h"

namespace irlens {

CalledGraphs::CalledGraphs(Builder& builder, std::vector<Listed> graphs)
    : builder_(builder), listed_(std::move(graphs)), ids_(listed_.size(), GraphId::none) {}

void CalledGraphs::start(std::size_t place, Graph::Role role, NodeId parent) {
  const unsigned depth = parent == NodeId::none ? 0 : jobs_.front().depth + 1;
  jobs_.push_back({place, depth, {builder_, listed_[place].name, role, parent}});
  ids_[place] = jobs_.back().draft.id();
}

void CalledGraphs::read_all(const Read& read) {
  const auto enter = [&](std::size_t place, bool is_wanted) {
    if (!is_wanted || ids_[place] != GraphId::none) return;
    for (start(place, Graph::Role::entry, NodeId::none); !jobs_.empty(); jobs_.pop_front()) {
      read(jobs_.front().place, jobs_.front().draft);
      jobs_.front().draft.finish();
    }
  };
  for (std::size_t place = 0; place < listed_.size(); ++place)
    enter(place, listed_[place].is_entry);
  // Callers are written after what they call, so the last is the outermost.
  for (std::size_t place = listed_.size(); place-- > 0;) enter(place, listed_[place].callers == 0);
  for (std::size_t place = 0; place < listed_.size(); ++place) enter(place, true);
}

void CalledGraphs::call(NodeId caller, std::string_view label, Graph::Role role,
                        std::size_t place) {
  const Listed& called = listed_[place];
  if (called.is_entry ||
      (ids_[place] != GraphId::none && builder_[ids_[place]].role != Graph::Role::function)) {
    builder_.extend(builder_[caller].attributes, builder_.copy(label),
                    Verbatim{builder_.copy(called.name)});
    return;
  }
  if (ids_[place] == GraphId::none) {
    const bool is_shared = called.callers > 1 || jobs_.front().depth == kMaxNesting;
    start(place, is_shared ? Graph::Role::function : role, is_shared ? NodeId::none : caller);
    if (is_shared) builder_.extend(builder_[ids_[place]].metadata, keys::kSharedBody, true);
  }
  builder_.attach(caller, label, ids_[place]);
}

}  // namespace irlens
