#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "analysis/cost/gap.h"
#include "dialects/operators.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// A number of multiply-accumulates, bytes or runs, as far as it is known. It saturates at
/// UINT64_MAX.
struct Amount {
  std::uint64_t known = 0;
  bool is_exact = true;

  bool is_zero() const { return known == 0 && is_exact; }
  void add(const Amount& more);
  Amount times(const Amount& other) const;
};

Gap::Cause cause_of(Work::Missing missing);

/// The MACs of some entry graphs, including their calls, loops, branches and payloads. Counting
/// takes time linear in the size of the model, however deeply the calls nest.
class Workload {
 public:
  enum class Layer : std::uint8_t {
    none,      ///< Nothing reaches it.
    program,   ///< An entry graph, its control flow, and the bodies that those share.
    payload,   ///< Inside a delegate.
    function,  ///< The definition of an operator.
  };

  /// What one run of a node costs without its subgraphs.
  struct OwnCost {
    std::uint64_t known = 0;
    Gap::Cause cause = Gap::Cause::none;  ///< Why that is not all.
    bool covers_subgraphs = false;        ///< They add nothing to it.
  };

  Workload(const Model& model, const Operators& operators, const Selection& selection,
           const std::vector<GraphId>& entries);
  /// Counts other costs than MACs, given by NodeId, over the same nodes. It has `causes`, and no
  /// `gaps`.
  Workload(const Workload& work, std::span<const OwnCost> costs);

  Layer layer(GraphId graph) const { return graphs_[row(graph)].layer; }
  /// Whether the node is selected, or is inside a function or payload whose call is selected.
  bool includes(NodeId id) const { return is_included_[row(id)]; }
  /// The node itself, or for one inside a function the first call from outside all functions.
  NodeId outside_functions(NodeId id) const;
  /// The MACs of all runs of a node in the program or a payload. A function's MACs are charged to
  /// its calls.
  Amount cost(NodeId id) const;
  /// The same with the nodes of its subgraphs, for a node that runs as one kernel.
  Amount cost_with_subgraphs(NodeId id) const;
  /// How often a graph runs.
  Amount runs(GraphId graph) const { return graphs_[row(graph)].runs; }
  /// Whether the node's own MACs are missing because a size is no number.
  bool lacks_sizes(NodeId id) const;
  /// Why some costs are not exact.
  const std::vector<Gap>& gaps() const { return gaps_; }
  /// The same for each node, sorted.
  std::span<const std::pair<NodeId, Gap::Cause>> causes() const { return unknown_; }
  /// Whether the file has nodes that could not be read, and that might count.
  bool has_unread_part() const;

 private:
  struct Reached {
    Layer layer = Layer::none;
    bool has_included_caller = false;
    bool is_costed = false;
    NodeId caller = NodeId::none;
    Amount runs;
    Amount one_run;
  };
  /// How often one run of a node runs one of its subgraphs.
  struct Edge {
    NodeId node;
    GraphId graph;
    Amount runs;
  };

  void reach(GraphId graph, const Selection& selection);
  Amount inner_cost(NodeId id, GraphId graph) const;
  Gap::Cause choose_cheapest_branch(std::span<Edge> edges) const;
  Amount add_subgraphs(NodeId id);
  template <class CostOfNode>
  void add_up(GraphId graph, const CostOfNode& cost_of_node);
  void count_runs();

  const Model& model_;
  std::vector<Reached> graphs_;
  std::vector<bool> is_included_;
  std::vector<Amount> one_run_;  ///< By node.
  std::vector<GraphId> entries_;
  std::vector<GraphId> order_;  ///< Callees first.
  std::vector<Edge> edges_;     ///< Callees come before their callers.
  std::vector<std::pair<NodeId, Gap::Cause>> unknown_;
  std::vector<Gap> gaps_;
};

}  // namespace irlens
