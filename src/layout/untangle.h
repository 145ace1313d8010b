#pragma once

#include <cstdint>

#include "layout/layers.h"

namespace irlens::layout {

/// The ranks whose order may change.
struct FreeRanks {
  Index begin = 0;
  Index end = 0;
};

/// Sorts each rank by the mean position of its items' neighbours in the rank before.
void sweep_down(const Layers& layers, FreeRanks free, Order& order);

/// Reduces crossings for at most so many rounds, each in time proportional to the number of items.
/// The order changes only where that helps. Returns the crossings that remain.
std::uint64_t untangle(const Layers& layers, FreeRanks free, Index rounds, Order& order);

}  // namespace irlens::layout
