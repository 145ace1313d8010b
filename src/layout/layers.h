#pragma once

#include <span>
#include <vector>

#include "base/buckets.h"
#include "layout/level.h"

namespace irlens::layout {

/// A stretch of wire between neighbouring ranks.
struct Segment {
  Index upper = 0;  ///< An item.
  Index lower = 0;  ///< An item.
  Index wire = 0;
  Index pin = kNone;  ///< `kNone` if it leads to a waypoint.
};

/// A level cut into ranks. An item is a vertex, or a waypoint where a wire passes through a rank.
/// Pins branch from shared trunks of waypoints, so items grow with values and not with uses.
/// Items are numbered rank by rank.
struct Layers {
  /// With one trunk for each wire.
  explicit Layers(const Level& level);
  /// `leaders` has for each pin the lowest pin of its trunk.
  Layers(const Level& level, std::vector<Index> vertex_ranks, std::vector<Index> pin_leaders);

  Index rank_count() const { return static_cast<Index>(first.size() - 1); }
  Index item_count() const { return first.back(); }
  Index width(Index rank) const { return first[rank + 1] - first[rank]; }
  bool is_waypoint(Index i) const { return vertex[i] == kNone; }
  /// The source and then the waypoints of a pin's trunk.
  std::span<const Index> trunk(Index pin) const { return trunks[leaders[pin]]; }

  std::vector<Index> ranks;    ///< For each vertex.
  std::vector<Index> leaders;  ///< For each pin.
  std::vector<Index> first;    ///< For each rank its first item, and then the number of items.
  std::vector<Index> vertex;   ///< For each item.
  std::vector<Index> item;     ///< For each vertex.
  Buckets<Index> trunks;       ///< By leading pin.
  Buckets<Segment> segments;   ///< By upper item; those that end at a pin come first.
  Buckets<Index> below;        ///< For each item, the other end of each segment.
  Buckets<Index> above;

 private:
  void place_items(const Level& level);
  void join_items(const Level& level);
};

/// The left-to-right order of every rank.
struct Order {
  /// By item number.
  explicit Order(const Layers& layers);

  std::span<Index> rank(const Layers& layers, Index r) {
    return {items.data() + layers.first[r], layers.width(r)};
  }
  std::span<const Index> rank(const Layers& layers, Index r) const {
    return {items.data() + layers.first[r], layers.width(r)};
  }
  /// To be called after the rank's items have moved.
  void renumber(const Layers& layers, Index r) {
    Index next = 0;
    for (const Index moved : rank(layers, r)) position[moved] = next++;
  }

  std::vector<Index> items;     ///< Laid out like the item numbers: rank by rank.
  std::vector<Index> position;  ///< For each item, within its rank.
};

}  // namespace irlens::layout
