#include "layout/layers.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "irlens/error.h"
#include "layout/ranking.h"

namespace irlens::layout {
namespace {

// About 2 GB of working memory.
constexpr std::uint64_t kMaxWaypoints = 20'000'000;

}  // namespace

Layers::Layers(const Level& level) : ranks(assign_ranks(level)) {
  std::vector<Index> lowest(level.wires.size(), kNone);
  for (Index p = 0; p < level.pins.size(); ++p) {
    Index& known = lowest[level.pins[p].wire];
    if (known == kNone || ranks[level.pins[p].target] > ranks[level.pins[known].target]) known = p;
  }
  leaders.reserve(level.pins.size());
  for (const Pin& pin : level.pins) leaders.push_back(lowest[pin.wire]);
  place_items(level);
  join_items(level);
}

Layers::Layers(const Level& level, std::vector<Index> vertex_ranks, std::vector<Index> pin_leaders)
    : ranks(std::move(vertex_ranks)), leaders(std::move(pin_leaders)) {
  place_items(level);
  join_items(level);
}

void Layers::place_items(const Level& level) {
  const auto for_each_trunk = [&](auto visit) {
    for (Index p = 0; p < level.pins.size(); ++p) {
      const Pin& pin = level.pins[p];
      if (leaders[p] == p) visit(p, level.wires[pin.wire].source, ranks[pin.target]);
    }
  };
  std::uint64_t waypoints = 0;
  for_each_trunk([&](Index, Index source, Index end) { waypoints += end - ranks[source] - 1; });
  if (waypoints > kMaxWaypoints) {
    throw Error(
        "the graph has too many long edges to draw each as a line; leave out --all-edges or "
        "select a part of it");
  }

  first.assign(ranks.empty() ? 1 : *std::ranges::max_element(ranks) + 2, 0);
  for (const Index rank : ranks) ++first[rank + 1];
  for_each_trunk([&](Index, Index source, Index end) {
    for (Index rank = ranks[source] + 1; rank < end; ++rank) ++first[rank + 1];
  });
  std::partial_sum(first.begin(), first.end(), first.begin());

  vertex.assign(item_count(), kNone);
  item.resize(ranks.size());
  trunks = Buckets<Index>(level.pins.size(), [&](auto add) {
    std::vector<Index> next = first;
    for (Index v = 0; v < ranks.size(); ++v) vertex[item[v] = next[ranks[v]]++] = v;
    for_each_trunk([&](Index pin, Index source, Index end) {
      add(pin, item[source]);
      for (Index rank = ranks[source] + 1; rank < end; ++rank) add(pin, next[rank]++);
    });
  });
}

void Layers::join_items(const Level& level) {
  segments = Buckets<Segment>(item_count(), [&](auto add) {
    for (Index p = 0; p < level.pins.size(); ++p) {
      const Pin& pin = level.pins[p];
      const Index upper = trunk(p)[ranks[pin.target] - ranks[level.wires[pin.wire].source] - 1];
      add(upper, {upper, item[pin.target], pin.wire, p});
    }
    for (Index p = 0; p < level.pins.size(); ++p) {
      const auto items = trunks[p];
      for (std::size_t i = 1; i < items.size(); ++i) {
        add(items[i - 1], {items[i - 1], items[i], level.pins[p].wire});
      }
    }
  });
  below = Buckets<Index>(item_count(), [&](auto add) {
    for (const Segment& segment : segments.all()) add(segment.upper, segment.lower);
  });
  above = Buckets<Index>(item_count(), [&](auto add) {
    for (const Segment& segment : segments.all()) add(segment.lower, segment.upper);
  });
}

Order::Order(const Layers& layers) : items(layers.item_count()), position(layers.item_count()) {
  std::iota(items.begin(), items.end(), 0);
  for (Index r = 0; r < layers.rank_count(); ++r) renumber(layers, r);
}

}  // namespace irlens::layout
