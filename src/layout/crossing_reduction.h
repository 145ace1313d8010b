#pragma once

#include <cstdint>

#include "layout/layers.h"

namespace irlens::layout {

/// The ranks whose order may change.
struct FreeRanks {
  Index begin = 0;
  Index end = 0;
};

/// One downward sweep: sorts each rank by the mean position of its items' neighbours in the rank
/// above.
void barycenter_sweep(const Layers& layers, FreeRanks free, Order& order);

/// Reduces crossings in at most `rounds` rounds, each in time proportional to the number of items.
/// The order changes only where that helps. Returns the crossings that remain.
std::uint64_t reduce_crossings(const Layers& layers, FreeRanks free, Index rounds, Order& order);

}  // namespace irlens::layout
