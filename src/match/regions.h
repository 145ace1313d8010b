#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "match/matching.h"

// Optimizers rename nodes freely, but most keep the name of a value that they still compute. Those
// values cut both graphs into regions, each of which ends in one of them and does the same job on
// both sides. That tells where one fusion ends and the next begins.
namespace irlens::matching {

struct Regions {
  /// Nodes that are one operator on one side, and what it stands for on the other.
  std::vector<std::array<std::vector<NodeId>, 2>> fusions;
  /// The same operator, giving a value of the same name.
  std::vector<std::array<NodeId, 2>> ends;
};

/// Fills `Matching::regions_of` for two graphs that structure alone has matched, from `first_group`
/// on. That match decides whether names were kept or merely recur. Gives nothing if they only
/// recur, or if they agree with the match.
std::optional<Regions> find_regions(Matching& matching, const std::array<GraphId, 2>& graphs,
                                    std::uint32_t first_group);

}  // namespace irlens::matching
