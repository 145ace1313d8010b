#pragma once

#include "base/buckets.h"
#include "match/lowering/anchors.h"

// Twins are steps that compute the same from the same operands. Compilers merge them, and copy a
// step into each fusion that needs it.
namespace irlens::matching {

/// For the first of each set of twins: all of them, itself included.
Buckets<Index> twins_of(const FlatGraph& graph);

/// Given anchors for the first of each set, gives every twin its own.
void spread_over_twins(const FlatGraphs& graphs, const std::array<Buckets<Index>, 2>& twins,
                       Anchors& anchors);

}  // namespace irlens::matching
