#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/structure/plumbing.h"
#include "base/buckets.h"
#include "dialects/operators.h"

namespace irlens::discovery {

using Index = std::uint32_t;
constexpr Index kNone = UINT32_MAX;

/// What some operators do. Sums and differences of it are those of the sets.
struct Contents {
  Contents& operator+=(const Contents& other);
  Contents operator-(const Contents& other) const;

  std::uint64_t signature = 0;  ///< Of the operators that do the work, and their sizes.
  std::uint64_t operators = 0;  ///< The same without the sizes.
  Index size = 0;
  Index products = 0;  ///< Convolutions, matrix products and attention.
  Index matmuls = 0;
  Index attentions = 0;
  Index softmaxes = 0;
  Index exponentials = 0;
  Index activations = 0;
  Index normalizations = 0;
  Index reductions = 0;
  Index roots = 0;  ///< Square roots and powers, as a normalization has.
};

/// A node of the main computation, or with no node an input of its graph.
struct Step {
  NodeId node = NodeId::none;
  Contents contents;
  bool gives_indices = false;  ///< Or a mask. Neither is what a residual connection carries.
};

/// One graph without its constants and plumbing.
struct MainFlow {
  std::vector<Step> steps;  ///< In topological order.
  Buckets<Index> producers;
  Buckets<Index> users;
};

class FlowReader {
 public:
  explicit FlowReader(const Model& model);

  /// In dependency order.
  std::span<const NodeId> main_nodes(GraphId graph) const { return main_nodes_[row(graph)]; }
  MainFlow flow_of(GraphId graph);
  const Operators& operators() const { return operators_; }
  /// The weight that a value is, or is converted from. Otherwise `none`.
  ValueId weight_behind(ValueId id) const;

 private:
  Contents contents_of(const Node& node, unsigned depth);

  const Model& model_;
  Operators operators_;
  std::vector<Plumbing> plumbing_;
  std::vector<ValueId> constants_;
  Buckets<NodeId> main_nodes_;
  std::vector<Contents> of_graph_;
  std::vector<bool> is_counted_;  // By graph.
  std::vector<Index> step_of_;    // By value, for the graph that is being read.
};

}  // namespace irlens::discovery
