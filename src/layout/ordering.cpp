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

// An upward sweep in which lines into one frame line up as its gates would like them to.
void follow_gates(const Level& level, const Layers& layers, const std::vector<Index>& gate_places,
                  FreeRanks free, Order& order) {
  const auto enters_frame = [&](const Pin& pin) {
    return pin.link == kNone && level.vertices[pin.target].kind == Vertex::Kind::box;
  };
  if (std::ranges::none_of(level.pins, enters_frame)) return;
  std::vector<double> means(layers.item_count());
  for (Index rank = free.end; rank-- > free.begin;) {
    double mean = 0;
    for (const Index item : order.rank(layers, rank)) {
      const auto segments = layers.segments[item];
      if (!segments.empty()) mean = 0;
      for (const Segment& segment : segments) {
        const bool is_gate = segment.pin != kNone && enters_frame(level.pins[segment.pin]);
        const double place = is_gate ? gate_places[level.pins[segment.pin].end] : 0;
        const double width = static_cast<double>(layers.above[segment.lower].size());
        mean +=
            (order.position[segment.lower] + place / width) / static_cast<double>(segments.size());
      }
      means[item] = mean;
    }
    std::ranges::stable_sort(order.rank(layers, rank), {}, [&](Index item) { return means[item]; });
    order.renumber(layers, rank);
  }
}

}  // namespace

OrderedLayers order_level(const Level& level, const std::vector<Index>& gate_places) {
  Layers layers(level);
  Order order(layers);
  const FreeRanks free = fix_gates(level, layers, gate_places, order);
  sweep_down(layers, free, order);
  follow_gates(level, layers, gate_places, free, order);
  const Index rounds = rounds_for(layers);
  const std::uint64_t crossings = untangle(layers, free, rounds, order);
  OrderedLayers bundled{std::move(layers), std::move(order)};
  if (crossings == 0 || rounds == 1) return bundled;

  // A trunk runs on one side of things, and some values are needed on both.
  auto split = split_crossed_trunks(level, bundled);
  if (!split) return bundled;
  untangle(split->layers, free, rounds / 2, split->order);
  OrderedLayers merged = merge_adjacent_trunks(level, *split);
  if (untangle(merged.layers, free, 1, merged.order) < crossings) return merged;
  return bundled;
}

void suggest_gate_places(const Level& level, std::vector<Index>& gate_places) {
  if (std::ranges::count(level.vertices, Vertex::Kind::entry, &Vertex::kind) < 2) return;
  const Layers layers(level);
  Order order(layers);
  const FreeRanks free{0, layers.rank_count()};
  sweep_down(layers, free, order);
  follow_gates(level, layers, gate_places, free, order);
  untangle(layers, free, rounds_for(layers), order);
  for (Index v = 0; v < level.vertices.size(); ++v) {
    const Vertex& gate = level.vertices[v];
    if (gate.kind == Vertex::Kind::entry) gate_places[gate.id] = order.position[layers.item[v]];
  }
}

}  // namespace irlens::layout
