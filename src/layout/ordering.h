#pragma once

#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

struct OrderedLayers {
  Layers layers;
  Order order;
};

/// Ranks a level and orders it for few crossings. `gate_places` has a key for each gate's point,
/// which fixes its order among the level's gates.
OrderedLayers order_level(const Level& level, const std::vector<Index>& gate_places);

}  // namespace irlens::layout
