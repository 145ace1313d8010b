#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/support/graph_draft.h"

namespace irlens {

/// For formats that keep graphs side by side, and whose nodes call them by name or number. A graph
/// with one caller nests under it, one with several is a shared body, and the rest are entries.
class CalledGraphs {
 public:
  struct Listed {
    std::string_view name;
    bool is_entry = false;
    std::size_t callers = 0;
  };
  /// Fills the draft for the graph at that place in the list, without finishing it.
  using Read = std::function<void(std::size_t place, GraphDraft& draft)>;

  CalledGraphs(Builder& builder, std::vector<Listed> graphs);

  /// Reads each graph once: the entries in their order, and then any that they do not reach.
  void read_all(const Read& read);
  /// For use while reading. The called graph is read later, so calls may go any depth.
  void call(NodeId caller, std::string_view label, Graph::Role role, std::size_t place);

 private:
  struct Job {
    std::size_t place;
    unsigned depth;
    GraphDraft draft;
  };

  void start(std::size_t place, Graph::Role role, NodeId parent);

  Builder& builder_;
  std::vector<Listed> listed_;
  std::vector<GraphId> ids_;
  std::deque<Job> jobs_;
};

}  // namespace irlens
