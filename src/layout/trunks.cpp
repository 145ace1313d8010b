#include "layout/trunks.h"

#include <algorithm>
#include <utility>

#include "layout/crossings.h"

namespace irlens::layout {
namespace {

constexpr std::size_t kMostPins = 4;
constexpr std::size_t kLongestTrunk = 64;

Buckets<Index> pins_by_wire(const Level& level) {
  return {level.wires.size(), [&](auto add) {
            for (Index pin = 0; pin < level.pins.size(); ++pin) add(level.pins[pin].wire, pin);
          }};
}

// Every trunk takes the place that its leading pin's trunk had.
OrderedLayers with_leaders(const Level& level, const OrderedLayers& before,
                           std::vector<Index> leaders) {
  Layers layers(level, before.layers.ranks, std::move(leaders));
  std::vector<Index> places(layers.item_count());
  for (Index v = 0; v < layers.item.size(); ++v) {
    places[layers.item[v]] = before.order.position[before.layers.item[v]];
  }
  for (Index pin = 0; pin < level.pins.size(); ++pin) {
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

std::optional<OrderedLayers> split_crossed_trunks(const Level& level, const OrderedLayers& before) {
  const Layers& layers = before.layers;
  std::vector<std::uint8_t> crossed;
  mark_crossed(layers, before.order, crossed);
  const Buckets<Index> pins = pins_by_wire(level);
  std::vector<Index> leaders = layers.leaders;
  for (Index wire = 0; wire < level.wires.size(); ++wire) {
    const auto trunk = layers.trunk(pins[wire].front());
    const Index start = layers.ranks[level.wires[wire].source];
    const auto is_long = [&](Index pin) {
      return layers.ranks[level.pins[pin].target] > start + 1;
    };
    if (trunk.size() > kLongestTrunk ||
        std::cmp_greater(std::ranges::count_if(pins[wire], is_long), kMostPins) ||
        std::ranges::none_of(trunk, [&](Index item) { return crossed[item] != 0; })) {
      continue;
    }
    for (const Index pin : pins[wire]) {
      if (is_long(pin)) leaders[pin] = pin;
    }
  }
  if (leaders == layers.leaders) return std::nullopt;
  return with_leaders(level, before, std::move(leaders));
}

OrderedLayers merge_adjacent_trunks(const Level& level, const OrderedLayers& before) {
  const Layers& layers = before.layers;
  const auto are_adjacent = [&](Index wire, Index rank, Index a, Index b) {
    const auto [left, right] = std::minmax(before.order.position[a], before.order.position[b]);
    return std::ranges::all_of(
        before.order.rank(layers, rank).subspan(left, right - left),
        [&](Index i) { return layers.is_waypoint(i) && layers.segments[i].front().wire == wire; });
  };
  Buckets<Index> pins = pins_by_wire(level);
  std::vector<Index> leaders = layers.leaders;
  std::vector<Index> kept;
  for (Index wire = 0; wire < level.wires.size(); ++wire) {
    std::ranges::sort(pins[wire], std::greater(),
                      [&](Index p) { return std::pair(layers.trunks[p].size(), p); });
    kept.clear();
    for (const Index pin : pins[wire]) {
      if (layers.leaders[pin] != pin) {
        leaders[pin] = leaders[layers.leaders[pin]];
        continue;
      }
      const auto trunk = layers.trunks[pin];
      const Index last_rank = layers.ranks[level.pins[pin].target] - 1;
      const auto beside = std::ranges::find_if(kept, [&](Index longer) {
        return are_adjacent(wire, last_rank, trunk.back(), layers.trunks[longer][trunk.size() - 1]);
      });
      if (beside == kept.end()) {
        kept.push_back(pin);
      } else {
        leaders[pin] = *beside;
      }
    }
  }
  return with_leaders(level, before, std::move(leaders));
}

}  // namespace irlens::layout
