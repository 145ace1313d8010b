// Makes the layering proper, so that every edge joins neighbouring ranks, by inserting dummy nodes.
// The edges of one wire share their dummy nodes (edge concentration).

#include "layout/layers.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "irlens/error.h"
#include "layout/ranking.h"

namespace irlens::layout {
namespace {

// About 2 GB of working memory.
constexpr std::uint64_t kMaxDummies = 20'000'000;

}  // namespace

Layers::Layers(const Cluster& cluster) : ranks(assign_ranks(cluster)) {
  std::vector<Index> lowest(cluster.wires.size(), kNone);
  for (Index p = 0; p < cluster.pins.size(); ++p) {
    Index& known = lowest[cluster.pins[p].wire];
    if (known == kNone || ranks[cluster.pins[p].target] > ranks[cluster.pins[known].target])
      known = p;
  }
  trunk_of.reserve(cluster.pins.size());
  for (const Pin& pin : cluster.pins) trunk_of.push_back(lowest[pin.wire]);
  place_items(cluster);
  join_items(cluster);
}

Layers::Layers(const Cluster& cluster, std::vector<Index> vertex_ranks,
               std::vector<Index> pin_trunks)
    : ranks(std::move(vertex_ranks)), trunk_of(std::move(pin_trunks)) {
  place_items(cluster);
  join_items(cluster);
}

void Layers::place_items(const Cluster& cluster) {
  const auto for_each_trunk = [&](auto visit) {
    for (Index p = 0; p < cluster.pins.size(); ++p) {
      const Pin& pin = cluster.pins[p];
      if (trunk_of[p] == p) visit(p, cluster.wires[pin.wire].source, ranks[pin.target]);
    }
  };
  std::uint64_t dummies = 0;
  for_each_trunk([&](Index, Index source, Index end) { dummies += end - ranks[source] - 1; });
  if (dummies > kMaxDummies) {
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
  trunks = Buckets<Index>(cluster.pins.size(), [&](auto add) {
    std::vector<Index> next = first;
    for (Index v = 0; v < ranks.size(); ++v) vertex[item[v] = next[ranks[v]]++] = v;
    for_each_trunk([&](Index pin, Index source, Index end) {
      add(pin, item[source]);
      for (Index rank = ranks[source] + 1; rank < end; ++rank) add(pin, next[rank]++);
    });
  });
}

void Layers::join_items(const Cluster& cluster) {
  segments = Buckets<Segment>(item_count(), [&](auto add) {
    for (Index p = 0; p < cluster.pins.size(); ++p) {
      const Pin& pin = cluster.pins[p];
      const Index upper = trunk(p)[ranks[pin.target] - ranks[cluster.wires[pin.wire].source] - 1];
      add(upper, {upper, item[pin.target], pin.wire, p});
    }
    for (Index p = 0; p < cluster.pins.size(); ++p) {
      const auto items = trunks[p];
      for (std::size_t i = 1; i < items.size(); ++i) {
        add(items[i - 1], {items[i - 1], items[i], cluster.pins[p].wire});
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
