#pragma once

#include "match/matching.h"

namespace irlens::matching {

/// Matches the nodes of two graphs, but not those of their subgraphs.
void match_graphs(Matching& matching, GraphId a, GraphId b);

}  // namespace irlens::matching
