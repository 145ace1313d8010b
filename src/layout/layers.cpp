#include "layout/layers.h"

#include <algorithm>
#include <numeric>

#include "irlens/error.h"
#include "layout/ranking.h"

namespace irlens::layout {
namespace {

// About 2 GB of working memory.
constexpr std::uint64_t kMaxWaypoints = 20'000'000;

}  // namespace

Layers::Layers(const Level& level) : item(level.vertices.size()) {
  const std::vector<Index> ranks = assign_ranks(level);
  const std::vector<Index> ends = wire_ends(level, ranks);
  const auto start_of = [&](Index wire) { return ranks[level.wires[wire].source]; };

  std::uint64_t waypoint_count = 0;
  for (Index wire = 0; wire < ends.size(); ++wire)
    waypoint_count += ends[wire] - start_of(wire) - 1;
  if (waypoint_count > kMaxWaypoints) {
    throw Error(
        "the graph has too many long edges to draw each as a line; leave out --all-edges "
        "or select a part of it");
  }

  first.assign(ranks.empty() ? 1 : *std::ranges::max_element(ranks) + 2, 0);
  for (const Index rank : ranks) ++first[rank + 1];
  for (Index wire = 0; wire < ends.size(); ++wire) {
    for (Index rank = start_of(wire) + 1; rank < ends[wire]; ++rank) ++first[rank + 1];
  }
  std::partial_sum(first.begin(), first.end(), first.begin());

  std::vector<Index> next = first;
  vertex.assign(item_count(), kNone);
  for (Index v = 0; v < ranks.size(); ++v) vertex[item[v] = next[ranks[v]]++] = v;

  // For each wire, its item in each rank from the source down to the last waypoint.
  std::vector<Index> trunks;
  trunks.reserve(waypoint_count + ends.size());
  std::vector<Index> trunk_start(ends.size());
  for (Index wire = 0; wire < ends.size(); ++wire) {
    trunk_start[wire] = static_cast<Index>(trunks.size());
    trunks.push_back(item[level.wires[wire].source]);
    for (Index rank = start_of(wire) + 1; rank < ends[wire]; ++rank) trunks.push_back(next[rank]++);
  }
  const auto trunk_at = [&](Index wire, Index rank) {
    return trunks[trunk_start[wire] + rank - start_of(wire)];
  };

  segments = Buckets<Segment>(item_count(), [&](auto add) {
    for (Index p = 0; p < level.pins.size(); ++p) {
      const Pin& pin = level.pins[p];
      const Index upper = trunk_at(pin.wire, ranks[pin.target] - 1);
      add(upper, {upper, item[pin.target], pin.wire, p});
    }
    for (Index wire = 0; wire < ends.size(); ++wire) {
      for (Index rank = start_of(wire) + 1; rank < ends[wire]; ++rank) {
        const Index upper = trunk_at(wire, rank - 1);
        add(upper, {upper, trunk_at(wire, rank), wire});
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

}  // namespace irlens::layout
