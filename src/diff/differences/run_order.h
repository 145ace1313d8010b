#pragma once

#include <array>
#include <map>
#include <vector>

#include "diff/facts.h"
#include "match/matching.h"

namespace irlens::diffing {

/// Where nodes run in file order, that order decides what a read of a storage sees, and in which
/// sequence effects and random draws happen. This compares those dependencies between two graphs.
class RunOrder {
 public:
  /// A node of the first model that comes after other writes or effects than its partner does.
  struct Finding {
    NodeId node = NodeId::none;
    std::array<Order, 2> orders;
    bool has_moved = false;  ///< If not, the two differ in which values share a storage.
  };

  /// With `assumes_the_worst`, an operator that no dialect knows is taken to write its operands
  /// and to draw random numbers.
  RunOrder(const matching::Matching& matching, bool assumes_the_worst)
      : matching_(matching), assumes_the_worst_(assumes_the_worst) {}

  std::vector<Finding> compare(GraphId a, GraphId b);

 private:
  struct Behaviour {
    bool writes_inside = false;
    bool has_effect = false;
    bool is_random = false;
    bool holds_resource = false;
  };
  using Predecessors = std::map<NodeId, std::vector<NodeId>>;

  Behaviour behaviour_of(int side, const Node& node, unsigned depth);
  bool may_do_anything(int side, const Node& node) const;
  bool writes(int side, const Node& node, std::size_t operand) const;
  Predecessors predecessors(int side, GraphId graph);

  const matching::Matching& matching_;
  bool assumes_the_worst_;
  std::array<std::map<GraphId, Behaviour>, 2> behaviours_;
};

}  // namespace irlens::diffing
