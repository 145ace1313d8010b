#pragma once

#include "match/matching.h"

// For fusions that keep their original nodes in a subgraph, as XLA's and TorchScript's do.
namespace irlens::matching {

/// False if one of the two is such a fusion, and the other computes something that is not in it.
bool body_allows(const Matching& matching, NodeId a, NodeId b);

/// Where only one graph has fusions, groups each with the nodes that its body names as its origins.
void follow_fused_bodies(Matching& matching, const GraphPair& graphs);

}  // namespace irlens::matching
