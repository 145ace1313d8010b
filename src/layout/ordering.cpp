#include "layout/ordering.h"

#include <algorithm>
#include <utility>

#include "layout/trunks.h"
#include "layout/untangle.h"

namespace irlens::layout {
namespace {

// Small graphs get more rounds, as they cost little.
constexpr Index kItemRounds = 24'000;
constexpr Index kMostRounds = 8;

Index rounds_for(const Layers& layers) {
  return std::clamp(kItemRounds / (layers.item_count() + 1), Index{1}, kMostRounds);
}

// Entries have the first rank to themselves, and exits the last.
FreeRanks fix_gates(const Level& level, const Layers& layers, const std::vector<Index>& gate_places,
                    Order& order) {
  FreeRanks free{0, layers.rank_count()};
  const auto fix = [&](Vertex::Kind kind, Index rank) {
    if (std::ranges::count(level.vertices, kind, &Vertex::kind) == 0) return 0U;
    std::ranges::stable_sort(order.rank(layers, rank), {}, [&](Index item) {
      return gate_places[level.vertices[layers.vertex[item]].id];
    });
    order.renumber(layers, rank);
    return 1U;
  };
  free.begin += fix(Vertex::Kind::entry, 0);
  free.end -= fix(Vertex::Kind::exit, layers.rank_count() - 1);
  return free;
}

OrderedLayers order_level(const Level& level, const std::vector<Index>& gate_places) {
  Layers layers(level);
  Order order(layers);
  const FreeRanks free = fix_gates(level, layers, gate_places, order);
  sweep_down(layers, free, order);
  const Index rounds = rounds_for(layers);
  const std::uint64_t crossings = untangle(layers, free, rounds, order);
  OrderedLayers bundled{std::move(layers), std::move(order)};
  if (crossings == 0 || crossings > level.vertices.size() || rounds == 1) return bundled;

  // A trunk runs on one side of things, and some values are needed on both. That is worth a second
  // try where the graph is small and nearly planar.
  auto split = split_crossed_trunks(level, bundled);
  if (!split) return bundled;
  untangle(split->layers, free, rounds / 2, split->order);
  OrderedLayers merged = merge_adjacent_trunks(level, *split);
  if (untangle(merged.layers, free, 1, merged.order) < crossings) return merged;
  return bundled;
}

// All that `order_level` looks at.
std::vector<Index> structure_of(const Level& level, const std::vector<Index>& gate_places) {
  std::vector<Index> structure{static_cast<Index>(level.vertices.size()),
                               static_cast<Index>(level.wires.size())};
  std::vector<Index> gates;
  for (Index v = 0; const Vertex& vertex : level.vertices) {
    structure.push_back(static_cast<Index>(vertex.kind));
    if (vertex.kind != Vertex::Kind::box) gates.push_back(v);
    ++v;
  }
  std::ranges::stable_sort(gates, {}, [&](Index v) {
    return std::pair(level.vertices[v].kind, gate_places[level.vertices[v].id]);
  });
  structure.insert(structure.end(), gates.begin(), gates.end());
  for (const Wire& wire : level.wires) structure.push_back(wire.source);
  for (const Pin& pin : level.pins) structure.insert(structure.end(), {pin.wire, pin.target});
  return structure;
}

}  // namespace

OrderedLayers LevelOrderer::order(const Level& level, const std::vector<Index>& gate_places) {
  if (level.frame == kNone) return order_level(level, gate_places);
  std::vector<Index> structure = structure_of(level, gate_places);
  auto found = known_.find(structure);
  if (found == known_.end())
    found = known_.emplace(std::move(structure), order_level(level, gate_places)).first;
  return found->second;
}

}  // namespace irlens::layout
