// Ranks and orders one cluster: fixes the order of its gates, reduces crossings, and then tries
// whether splitting trunks removes more of them.

#include "layout/ordering.h"

#include <algorithm>
#include <utility>

#include "layout/crossing_reduction.h"
#include "layout/trunks.h"

namespace irlens::layout {
namespace {

// The budget for crossing reduction. Small graphs get more rounds, as these cost little.
constexpr Index kItemsTimesRounds = 24'000;
constexpr Index kMostRounds = 8;

Index rounds_for(const Layers& layers) {
  return std::clamp(kItemsTimesRounds / (layers.item_count() + 1), Index{1}, kMostRounds);
}

// Entries have the first rank to themselves, and exits the last.
FreeRanks fix_gates(const Cluster& cluster, const Layers& layers,
                    const std::vector<Index>& gate_places, Order& order) {
  FreeRanks free{0, layers.rank_count()};
  const auto fix = [&](Vertex::Kind kind, Index rank) {
    if (std::ranges::count(cluster.vertices, kind, &Vertex::kind) == 0) return 0U;
    std::ranges::stable_sort(order.rank(layers, rank), {}, [&](Index item) {
      return gate_places[cluster.vertices[layers.vertex[item]].id];
    });
    order.renumber(layers, rank);
    return 1U;
  };
  free.begin += fix(Vertex::Kind::entry, 0);
  free.end -= fix(Vertex::Kind::exit, layers.rank_count() - 1);
  return free;
}

OrderedLayers order_cluster(const Cluster& cluster, const std::vector<Index>& gate_places) {
  Layers layers(cluster);
  Order order(layers);
  const FreeRanks free = fix_gates(cluster, layers, gate_places, order);
  barycenter_sweep(layers, free, order);
  const Index rounds = rounds_for(layers);
  const std::uint64_t crossings = reduce_crossings(layers, free, rounds, order);
  OrderedLayers bundled{std::move(layers), std::move(order)};
  if (crossings == 0 || crossings > cluster.vertices.size() || rounds == 1) return bundled;

  // A value that is used on both sides of other boxes has to cross them while it has one trunk. A
  // second try with split trunks pays where the graph is small and nearly planar.
  auto split = split_crossed_trunks(cluster, bundled);
  if (!split) return bundled;
  reduce_crossings(split->layers, free, rounds / 2, split->order);
  OrderedLayers merged = merge_adjacent_trunks(cluster, *split);
  if (reduce_crossings(merged.layers, free, 1, merged.order) < crossings) return merged;
  return bundled;
}

// The cache key: everything that the result of `order_cluster` depends on.
std::vector<Index> structure_of(const Cluster& cluster, const std::vector<Index>& gate_places) {
  std::vector<Index> structure{static_cast<Index>(cluster.vertices.size()),
                               static_cast<Index>(cluster.wires.size())};
  std::vector<Index> gates;
  for (Index v = 0; const Vertex& vertex : cluster.vertices) {
    structure.push_back(static_cast<Index>(vertex.kind));
    if (vertex.kind != Vertex::Kind::box) gates.push_back(v);
    ++v;
  }
  std::ranges::stable_sort(gates, {}, [&](Index v) {
    return std::pair(cluster.vertices[v].kind, gate_places[cluster.vertices[v].id]);
  });
  structure.insert(structure.end(), gates.begin(), gates.end());
  for (const Wire& wire : cluster.wires) structure.push_back(wire.source);
  for (const Pin& pin : cluster.pins) structure.insert(structure.end(), {pin.wire, pin.target});
  return structure;
}

}  // namespace

OrderedLayers ClusterOrderer::order(const Cluster& cluster, const std::vector<Index>& gate_places) {
  if (cluster.frame == kNone) return order_cluster(cluster, gate_places);
  std::vector<Index> structure = structure_of(cluster, gate_places);
  auto found = known_.find(structure);
  if (found == known_.end())
    found = known_.emplace(std::move(structure), order_cluster(cluster, gate_places)).first;
  return found->second;
}

}  // namespace irlens::layout
