#pragma once

#include "match/matching.h"

namespace irlens::matching {

/// Matches the nodes of two graphs, but not those of their subgraphs. `have_same_ports` is false if
/// `b` is only a part of `a`, so that their inputs and outputs do not correspond.
void match_graphs(Matching& matching, GraphId a, GraphId b, bool have_same_ports = true);

}  // namespace irlens::matching
