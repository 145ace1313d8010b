#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "analysis/cost/gap.h"
#include "analysis/memory/lifetimes.h"
#include "analysis/memory/written_values.h"
#include "dialects/operators.h"
#include "dialects/result_storage.h"

namespace irlens {

/// The buffers of one run of a graph.
struct GraphMemory {
  std::vector<NodeId> steps;
  std::vector<Buffer> buffers;
  /// By output: the input or outer value that it is a view of, or `none`.
  std::vector<ValueId> passed_through;
};

/// Finds the buffers of a model's graphs. Those of a subgraph become one buffer of its node.
class Liveness {
 public:
  explicit Liveness(const Model& model);

  GraphMemory of_entry(GraphId entry);
  /// Whether the graph's tensors have places in the file's arenas.
  bool is_planned(GraphId entry) const;
  /// Why sizes were unknown in the last call of `of_entry`.
  const std::vector<Gap>& gaps() const { return gaps_; }

 private:
  class Walk;

  /// What a node needs to know of a subgraph.
  struct Inner {
    std::vector<bool> constant_inputs;
    std::uint64_t peak_bytes = 0;
    std::size_t arena = 0;
    std::vector<ValueId> passed_through;
  };

  std::vector<NodeId> order_of(GraphId graph);

  const Model& model_;
  Operators operators_;
  WrittenValues written_;
  std::vector<Gap> gaps_;
  // By ValueId.
  std::vector<bool> is_returned_;
  std::vector<bool> is_constant_;
  std::vector<std::size_t> handles_;
  std::vector<ValueId> outer_bases_;
  // By NodeId.
  std::vector<bool> is_placed_;
  // By GraphId.
  std::map<GraphId, std::deque<Inner>> inners_;
  std::vector<bool> is_running_;
  std::vector<std::vector<NodeId>> sorted_;
};

}  // namespace irlens
