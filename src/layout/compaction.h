#pragma once

#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

/// How far an item reaches from its x, which is the middle of its box.
struct Extent {
  int left = 0;
  int right = 0;
  bool is_frame = false;
};

/// Where lines meet boxes, relative to the box's middle.
struct PortOffsets {
  std::vector<int> of_wire;
  std::vector<int> of_pin;

  int at_upper_end(const Layers& layers, const Segment& segment) const {
    return layers.is_dummy(segment.upper) ? 0 : of_wire[segment.wire];
  }
  int at_lower_end(const Segment& segment) const {
    return segment.pin == kNone ? 0 : of_pin[segment.pin];
  }
};

/// An x for each item that keeps the order and the extents apart, and makes the other segments
/// short once the chosen ones are vertical.
std::vector<int> place_horizontally(const Layers& layers, const Order& order,
                                    const std::vector<Extent>& extents, const PortOffsets& ports);

/// The part of `place_horizontally` that does not depend on the sizes of boxes.
struct BlockPlan {
  std::vector<Index> of_item;  ///< Blocks are numbered from left to right.
  Index longest = 0;
  std::vector<const Segment*> straight;  ///< Into each item, or null.
};
BlockPlan plan_blocks(const Layers& layers, const Order& order, const PortOffsets& ports);

}  // namespace irlens::layout
