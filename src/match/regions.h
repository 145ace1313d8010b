#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "match/matching.h"

// Optimizers rename nodes freely, but most keep the name of a value that they still compute. These
// "kept" values cut both graphs into regions. A region is the nodes that lead to one kept value,
// and computes the same on both sides. That tells where one fusion ends and the next begins.
namespace irlens::matching {

struct Regions {
  /// By side: one fused node, and the nodes that it replaces.
  std::vector<std::array<std::vector<NodeId>, 2>> fusions;
  /// Nodes with the same operator that produce the same kept value.
  std::vector<std::array<NodeId, 2>> ends;
};

/// Fills `Matching::regions_of` for two graphs that structure alone has matched, from `first_group`
/// on. That match shows whether equal names mean equal values, or are an accident of numbering.
/// Returns nothing if they are an accident, or if the regions agree with the match.
std::optional<Regions> find_regions(Matching& matching, const GraphPair& graphs,
                                    std::uint32_t first_group);

}  // namespace irlens::matching
