// Vertical alignment, the first half of Brandes and Koepf's coordinate assignment. They align each
// vertex with its median neighbour. Here segments have priorities instead, and between each two
// ranks the heaviest set without crossings is chosen, as a heaviest increasing subsequence.

#include "layout/alignment.h"

#include <algorithm>

namespace irlens::layout {
namespace {

// How much it is worth to draw a segment vertically. The longest path outranks all else, and a
// trunk outranks any segment at a vertex. The last three add up.
constexpr int kOnLongestPath = 1000;
constexpr int kBetweenDummies = 40;
constexpr int kOnlySegmentAtEnd = 10;  // For each end that has no other segment on that side.
constexpr int kBetweenVertices = 3;
constexpr int kAnySegment = 2;

// For each item on the path with the most vertices, the one before it; otherwise kNone.
std::vector<Index> find_longest_path(const Layers& layers, const Order& order) {
  std::vector<Index> length(layers.item_count(), 0);
  std::vector<Index> before(layers.item_count(), kNone);
  for (const Index item : order.items) {
    for (const Index upper : layers.above[item]) {
      if (before[item] == kNone || length[upper] > length[before[item]]) before[item] = upper;
    }
    if (before[item] != kNone) length[item] = length[before[item]];
    if (!layers.is_dummy(item)) ++length[item];
  }
  std::vector<Index> longest_path(layers.item_count(), kNone);
  auto item = static_cast<Index>(std::ranges::max_element(length) - length.begin());
  for (; item != kNone; item = before[item]) longest_path[item] = before[item];
  return longest_path;
}

int weight_of(const Layers& layers, const std::vector<Index>& longest_path,
              const Segment& segment) {
  const bool from_dummy = layers.is_dummy(segment.upper);
  const bool to_dummy = layers.is_dummy(segment.lower);
  if (longest_path[segment.lower] == segment.upper) return kOnLongestPath;
  if (from_dummy && to_dummy) return kBetweenDummies;
  const int only_out = layers.below[segment.upper].size() == 1 ? kOnlySegmentAtEnd : 0;
  const int only_in = layers.above[segment.lower].size() == 1 ? kOnlySegmentAtEnd : 0;
  return kAnySegment + only_out + only_in + (from_dummy || to_dummy ? 0 : kBetweenVertices);
}

// A set of segments that go strictly left to right at both ends, as a linked list from the right.
struct Run {
  std::int64_t weight = 0;
  const Segment* last = nullptr;
  Index rest = kNone;
};

}  // namespace

std::vector<const Segment*> choose_straight_segments(const Layers& layers, const Order& order) {
  std::vector<const Segment*> straight(layers.item_count(), nullptr);
  if (straight.empty()) return straight;
  const std::vector<Index> longest_path = find_longest_path(layers, order);
  std::vector<Run> runs;
  std::vector<Index> tree;  // A Fenwick tree of the best run that ends left of each position.
  const auto best_before = [&](Index position) {
    Index best = 0;
    for (Index i = position; i > 0; i &= i - 1) {
      if (runs[tree[i]].weight > runs[best].weight) best = tree[i];
    }
    return best;
  };
  for (Index rank = 0; rank + 1 < layers.rank_count(); ++rank) {
    const Index width = layers.width(rank + 1);
    runs.assign(1, {});
    tree.assign(width + 1, 0);
    for (const Index item : order.rank(layers, rank)) {
      const auto first_new = static_cast<Index>(runs.size());
      for (const Segment& segment : layers.segments[item]) {
        const Index rest = best_before(order.position[segment.lower]);
        runs.push_back(
            {runs[rest].weight + weight_of(layers, longest_path, segment), &segment, rest});
      }
      for (Index run = first_new; run < runs.size(); ++run) {
        for (Index i = order.position[runs[run].last->lower] + 1; i <= width; i += i & -i) {
          if (runs[run].weight > runs[tree[i]].weight) tree[i] = run;
        }
      }
    }
    for (Index run = best_before(width); run != 0; run = runs[run].rest) {
      straight[runs[run].last->lower] = runs[run].last;
    }
  }
  return straight;
}

}  // namespace irlens::layout
