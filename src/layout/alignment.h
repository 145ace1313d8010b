#pragma once

#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

/// Chooses the segments to draw vertically: at most one into and out of each item, and none that
/// cross. The longest path comes first, so that a picture has one straight main line; then trunks;
/// then chains without branches. Gives for each item the chosen segment into it, or null.
std::vector<const Segment*> choose_straight_segments(const Layers& layers, const Order& order);

}  // namespace irlens::layout
