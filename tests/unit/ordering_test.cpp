#include "layout/ordering.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "layout/crossing_reduction.h"
#include "layout/path_sifter.h"
#include "random_problem.h"

namespace irlens::layout {
namespace {

std::uint64_t crossings_pair_by_pair(const Layers& layers, const Order& order) {
  std::uint64_t count = 0;
  for (const Segment& a : layers.segments.all()) {
    const auto rank_end = std::ranges::upper_bound(layers.first, a.upper);
    for (Index other = rank_end[-1]; other < *rank_end; ++other) {
      if (order.position[other] <= order.position[a.upper]) continue;
      count += std::ranges::count_if(layers.below[other], [&](Index lower) {
        return order.position[lower] < order.position[a.lower];
      });
    }
  }
  return count;
}

Cluster cluster_of(const Problem& problem) { return split_into_clusters(problem).clusters.front(); }

// By trying every place for every item of the path.
std::uint64_t fewest_crossings(const Layers& layers, const Order& order,
                               std::span<const Index> path, Index rank) {
  if (path.empty()) return crossings_pair_by_pair(layers, order);
  std::uint64_t fewest = UINT64_MAX;
  Order moved = order;
  const auto items = moved.rank(layers, rank);
  const auto own = items.begin() + order.position[path.front()];
  std::rotate(items.begin(), own, own + 1);
  for (std::size_t slot = 0; slot < items.size(); ++slot) {
    if (slot > 0) std::swap(items[slot - 1], items[slot]);
    moved.renumber(layers, rank);
    fewest = std::min(fewest, fewest_crossings(layers, moved, path.subspan(1), rank + 1));
  }
  return fewest;
}

TEST(PathSifter, FindsTheBestPlaceForAPath) {
  int improved = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    const Layers layers(cluster_of(random_problem(seed, {.boxes = 12})));
    Order order(layers);
    const Index first_rank = seed % layers.rank_count();
    std::vector<Index> path{layers.first[first_rank] + seed % layers.width(first_rank)};
    while (path.size() < 3 && !layers.below[path.back()].empty()) {
      path.push_back(layers.below[path.back()][seed % layers.below[path.back()].size()]);
    }
    const std::uint64_t fewest = fewest_crossings(layers, order, path, first_rank);
    improved += fewest < crossings_pair_by_pair(layers, order) ? 1 : 0;
    PathSifter(layers, order).sift(path, first_rank);
    ASSERT_EQ(crossings_pair_by_pair(layers, order), fewest) << seed;
  }
  EXPECT_GT(improved, 50);
}

TEST(CrossingReduction, ReportsTheTrueCountAndNeverAddsToIt) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Layers layers(cluster_of(random_problem(seed, {.boxes = 100})));
    Order order(layers);
    std::uint64_t before = crossings_pair_by_pair(layers, order);
    for (int pass = 0; pass < 2; ++pass) {
      const std::uint64_t after = reduce_crossings(layers, {0, layers.rank_count()}, 2, order);
      ASSERT_EQ(after, crossings_pair_by_pair(layers, order)) << seed;
      ASSERT_LE(after, std::exchange(before, after)) << seed;
    }
  }
}

// Two slices of one tensor, with their bounds worked out in between, as ShuffleNet has them.
TEST(Ordering, AValueMayRunDownBothSides) {
  Problem problem{.boxes = std::vector<Box>(8)};
  for (Index box = 0; box < 7; ++box) problem.nets.push_back({box});
  problem.links = {{0, 1}, {1, 2}, {2, 3}, {2, 4}, {0, 5}, {3, 5},
                   {0, 6}, {3, 6}, {4, 6}, {5, 7}, {6, 7}};
  const Cluster cluster = cluster_of(problem);
  const Layers bundled(cluster);
  Order order(bundled);
  ASSERT_GT(reduce_crossings(bundled, {0, bundled.rank_count()}, 8, order), 0U);
  const OrderedLayers best = ClusterOrderer().order(cluster, {});
  EXPECT_EQ(crossings_pair_by_pair(best.layers, best.order), 0U);
}

}  // namespace
}  // namespace irlens::layout
