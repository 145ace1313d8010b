#pragma once

#include <vector>

#include "match/lowering/anchors.h"
#include "match/lowering/lowering.h"

namespace irlens::matching {

/// Turns anchors into links between nodes, and finds where the nodes without an anchor belong.
/// Fills `links` and `folded`.
void link_nodes(const FlatGraphs& graphs, const Anchors& anchors, Lowering& lowering);

}  // namespace irlens::matching
