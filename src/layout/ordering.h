#pragma once

#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

struct OrderedLayers {
  Layers layers;
  Order order;
};

/// Ranks a level and orders it for few crossings. `gate_places` has a key for each gate's point:
/// the level's own gates must keep that order, and those of the frames in it would like to.
OrderedLayers order_level(const Level& level, const std::vector<Index>& gate_places);

/// Sets the keys of a level's own gates to the order that would suit it best.
void suggest_gate_places(const Level& level, std::vector<Index>& gate_places);

}  // namespace irlens::layout
