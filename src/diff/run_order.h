#pragma once

#include <array>
#include <map>
#include <vector>

#include "irlens/diff.h"
#include "match/matching.h"

namespace irlens::matching {

/// Where nodes run in the order of the file, that order decides what a read of a storage sees, and
/// in which turn effects and random draws come.
class RunOrder {
 public:
  /// A node of the first model that comes after other writes or effects than its partner does.
  struct Finding {
    NodeId node = NodeId::none;
    Difference difference;
    bool has_moved = false;  ///< If not, the two differ in which values share a storage.
  };

  /// With `suspects_unknown`, an operator that no dialect knows is taken to write its operands
  /// and to draw random numbers.
  RunOrder(const Matching& matching, bool suspects_unknown)
      : matching_(matching), suspects_unknown_(suspects_unknown) {}

  std::vector<Finding> compare(GraphId a, GraphId b);

 private:
  struct Conduct {
    bool writes_inside = false;
    bool has_effect = false;
    bool is_random = false;
    bool holds_resource = false;
  };
  using Predecessors = std::map<NodeId, std::vector<NodeId>>;

  Conduct conduct_of(int side, const Node& node, unsigned depth);
  bool is_suspect(int side, const Node& node) const;
  bool writes(int side, const Node& node, std::size_t operand) const;
  Predecessors predecessors(int side, GraphId graph);

  const Matching& matching_;
  bool suspects_unknown_;
  std::array<std::map<GraphId, Conduct>, 2> conducts_;
};

}  // namespace irlens::matching
