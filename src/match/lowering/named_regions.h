#pragma once

#include <cstddef>

#include "match/matching.h"

namespace irlens::matching {

/// Corrects the links from `first_link` on with what the names of values prove; see regions.h.
void apply_regions(Matching& matching, const GraphPair& graphs, std::size_t first_link);

}  // namespace irlens::matching
