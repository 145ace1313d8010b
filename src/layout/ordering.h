#pragma once

#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

/// Orders each rank for few crossings, in time proportional to the size of the graph.
/// `gate_places` has, for each gate's point, a key that fixes its order among the gates.
Order order_ranks(const Level& level, const Layers& layers, const std::vector<Index>& gate_places);

}  // namespace irlens::layout
