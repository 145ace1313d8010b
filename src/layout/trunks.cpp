// Undoes edge concentration where a shared trunk causes crossings, and restores it where it does
// not.

#include "layout/trunks.h"

#include <algorithm>
#include <utility>

#include "layout/crossings.h"

namespace irlens::layout {
namespace {

// Only wires with at most this many long pins, and trunks of at most this many ranks, are split.
constexpr std::size_t kMostPins = 4;
constexpr std::size_t kLongestTrunk = 64;

Buckets<Index> pins_by_wire(const Cluster& cluster) {
  return {cluster.wires.size(), [&](auto add) {
            for (Index pin = 0; pin < cluster.pins.size(); ++pin) add(cluster.pins[pin].wire, pin);
          }};
}

// Rebuilds the layers with other trunks. Each new trunk starts where its lowest pin's old trunk
// was.
OrderedLayers with_trunks(const Cluster& cluster, const OrderedLayers& before,
                          std::vector<Index> trunk_of) {
  Layers layers(cluster, before.layers.ranks, std::move(trunk_of));
  std::vector<Index> places(layers.item_count());
  for (Index v = 0; v < layers.item.size(); ++v) {
    places[layers.item[v]] = before.order.position[before.layers.item[v]];
  }
  for (Index pin = 0; pin < cluster.pins.size(); ++pin) {
    const auto trunk = layers.trunks[pin];
    for (std::size_t i = 1; i < trunk.size(); ++i) {
      places[trunk[i]] = before.order.position[before.layers.trunk(pin)[i]];
    }
  }
  Order order(layers);
  for (Index rank = 0; rank < layers.rank_count(); ++rank) {
    std::ranges::sort(order.rank(layers, rank), {},
                      [&](Index i) { return std::pair(places[i], i); });
    order.renumber(layers, rank);
  }
  return {std::move(layers), std::move(order)};
}

}  // namespace

std::optional<OrderedLayers> split_crossed_trunks(const Cluster& cluster,
                                                  const OrderedLayers& before) {
  const Layers& layers = before.layers;
  std::vector<std::uint8_t> crossed;
  mark_crossed(layers, before.order, crossed);
  const Buckets<Index> pins = pins_by_wire(cluster);
  std::vector<Index> trunk_of = layers.trunk_of;
  for (Index wire = 0; wire < cluster.wires.size(); ++wire) {
    const auto trunk = layers.trunk(pins[wire].front());
    const Index start = layers.ranks[cluster.wires[wire].source];
    const auto is_long = [&](Index pin) {
      return layers.ranks[cluster.pins[pin].target] > start + 1;
    };
    if (trunk.size() > kLongestTrunk ||
        std::cmp_greater(std::ranges::count_if(pins[wire], is_long), kMostPins) ||
        std::ranges::none_of(trunk, [&](Index item) { return crossed[item] != 0; })) {
      continue;
    }
    for (const Index pin : pins[wire]) {
      if (is_long(pin)) trunk_of[pin] = pin;
    }
  }
  if (trunk_of == layers.trunk_of) return std::nullopt;
  return with_trunks(cluster, before, std::move(trunk_of));
}

OrderedLayers merge_adjacent_trunks(const Cluster& cluster, const OrderedLayers& before) {
  const Layers& layers = before.layers;
  const auto are_adjacent = [&](Index wire, Index rank, Index a, Index b) {
    const auto [left, right] = std::minmax(before.order.position[a], before.order.position[b]);
    return std::ranges::all_of(
        before.order.rank(layers, rank).subspan(left, right - left),
        [&](Index i) { return layers.is_dummy(i) && layers.segments[i].front().wire == wire; });
  };
  Buckets<Index> pins = pins_by_wire(cluster);
  std::vector<Index> trunk_of = layers.trunk_of;
  std::vector<Index> kept;
  for (Index wire = 0; wire < cluster.wires.size(); ++wire) {
    std::ranges::sort(pins[wire], std::greater(),
                      [&](Index p) { return std::pair(layers.trunks[p].size(), p); });
    kept.clear();
    for (const Index pin : pins[wire]) {
      if (layers.trunk_of[pin] != pin) {
        trunk_of[pin] = trunk_of[layers.trunk_of[pin]];
        continue;
      }
      const auto trunk = layers.trunks[pin];
      const Index last_rank = layers.ranks[cluster.pins[pin].target] - 1;
      const auto beside = std::ranges::find_if(kept, [&](Index longer) {
        return are_adjacent(wire, last_rank, trunk.back(), layers.trunks[longer][trunk.size() - 1]);
      });
      if (beside == kept.end()) {
        kept.push_back(pin);
      } else {
        trunk_of[pin] = *beside;
      }
    }
  }
  return with_trunks(cluster, before, std::move(trunk_of));
}

}  // namespace irlens::layout
