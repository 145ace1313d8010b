#pragma once

#include <array>
#include <optional>
#include <set>
#include <vector>

#include "match/evidence.h"
#include "match/lowering/flat_graph.h"

// Matches two graphs that a compiler lies between. It follows the data through delegates, fusions
// and calls, and compares what operators are made of instead of their names.
namespace irlens::matching {

struct Matching;

/// Two nodes, by side, that do some of the same work. A node may have several links.
struct Link {
  std::array<NodeId, 2> nodes{};
  std::array<NodeId, 2> owners{};  ///< See Instance::owner.
  Level level = Level::hard;       ///< Of the step that they share. The lowest tells the most.
  Evidence found_by = Evidence::structure;
  bool is_guess = false;
  bool is_anchor = false;  ///< Otherwise one is only a helper of the other, or was folded into it.
  /// The side whose node is one of several copies, of which another has the primary link.
  std::optional<int> secondary_side;
};

/// What the matcher of lowerings found, in all the graphs that it was used on.
struct Lowering {
  std::vector<Link> links;
  /// Nodes of the first model that computed a constant which the second one stores.
  std::set<NodeId> folded;
};

/// Groups the nodes of both graphs, which must all be free. Their inputs must be paired already.
void match_lowered(Matching& matching, const std::array<GraphId, 2>& graphs);

}  // namespace irlens::matching
