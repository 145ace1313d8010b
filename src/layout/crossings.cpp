// Counts the crossings between two ranks as inversions, in O(E log V). This is the method of Barth,
// Juenger and Mutzel, with a Fenwick tree as the accumulator.

#include "layout/crossings.h"

#include <algorithm>

namespace irlens::layout {

std::uint64_t CrossingCounter::count(Index rank, const Order& upper, const Order& lower) {
  const Index width = layers_.width(rank + 1);
  if (width < 2 || layers_.width(rank) < 2) return 0;
  // Counts the lower ends seen so far, by their position from the right.
  tree_.assign(width + 1, 0);
  std::uint64_t crossings = 0;
  for (const Index item : upper.rank(layers_, rank)) {
    for (const Index end : layers_.below[item]) {
      for (Index i = width - 1 - lower.position[end]; i > 0; i &= i - 1) crossings += tree_[i];
    }
    for (const Index end : layers_.below[item]) {
      for (Index i = width - lower.position[end]; i <= width; i += i & -i) ++tree_[i];
    }
  }
  return crossings;
}

void mark_crossed(const Layers& layers, const Order& order, std::vector<std::uint8_t>& crossed) {
  crossed.assign(layers.item_count(), 0);
  // A segment is crossed if one that starts before it, in either direction, ends beyond it.
  const auto scan = [&](auto item, const auto& end, int sign) {
    for (int furthest = INT32_MIN; item != end; ++item) {
      const int before = furthest;
      for (const Index lower : layers.below[*item]) {
        const int place = sign * static_cast<int>(order.position[lower]);
        if (place < before) crossed[*item] = crossed[lower] = 1;
        furthest = std::max(furthest, place);
      }
    }
  };
  for (Index rank = 0; rank + 1 < layers.rank_count(); ++rank) {
    const auto items = order.rank(layers, rank);
    scan(items.begin(), items.end(), 1);
    scan(items.rbegin(), items.rend(), -1);
  }
}

}  // namespace irlens::layout
