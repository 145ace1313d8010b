#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <string_view>
#include <vector>

#include "formats/support/graph_draft.h"

namespace irlens {

/// Nests the graphs of formats that store them in a flat list and call them by name or index. A
/// graph with one caller becomes its subgraph, one with several callers becomes a shared body, and
/// the rest become entry graphs.
class CalledGraphs {
 public:
  struct Declared {
    std::string_view name;
    bool is_entry = false;
    std::size_t callers = 0;
  };
  /// Fills the draft of the graph with that index, without finishing it.
  using Read = std::function<void(std::size_t index, GraphDraft& draft)>;

  CalledGraphs(Builder& builder, std::vector<Declared> graphs);

  /// Reads each graph once: the entries in their order, and then any that they do not reach.
  void read_all(const Read& read);
  /// Records a call while a graph is being read. The called graph is queued, so nothing recurses.
  void call(NodeId caller, std::string_view label, Graph::Role role, std::size_t index);

 private:
  struct Job {
    std::size_t index;
    unsigned depth;
    GraphDraft draft;
  };

  void start(std::size_t index, Graph::Role role, NodeId parent);

  Builder& builder_;
  std::vector<Declared> declared_;
  std::vector<GraphId> ids_;
  std::deque<Job> jobs_;
};

}  // namespace irlens
