#pragma once

#include <span>
#include <vector>

#include "base/buckets.h"
#include "layout/cluster.h"

namespace irlens::layout {

/// The part of a wire between two neighbouring ranks.
struct Segment {
  Index upper = 0;  ///< An item.
  Index lower = 0;  ///< An item.
  Index wire = 0;
  Index pin = kNone;  ///< `kNone` if it leads to a dummy node.
};

/// A cluster as a proper layered graph. Its items are the vertices, and a dummy node wherever a
/// wire passes through a rank. They are numbered rank by rank.
///
/// A trunk is a chain of dummy nodes from which several pins branch, so the number of items grows
/// with the number of values and not of uses. A trunk is identified by its lowest pin.
struct Layers {
  /// With one trunk for each wire.
  explicit Layers(const Cluster& cluster);
  /// `pin_trunks` gives the trunk of each pin.
  Layers(const Cluster& cluster, std::vector<Index> vertex_ranks, std::vector<Index> pin_trunks);

  Index rank_count() const { return static_cast<Index>(first.size() - 1); }
  Index item_count() const { return first.back(); }
  Index width(Index rank) const { return first[rank + 1] - first[rank]; }
  bool is_dummy(Index i) const { return vertex[i] == kNone; }
  /// The source and then the dummy nodes of a pin's trunk.
  std::span<const Index> trunk(Index pin) const { return trunks[trunk_of[pin]]; }

  std::vector<Index> ranks;     ///< For each vertex.
  std::vector<Index> trunk_of;  ///< For each pin.
  std::vector<Index> first;     ///< For each rank its first item, and then the number of items.
  std::vector<Index> vertex;    ///< For each item.
  std::vector<Index> item;      ///< For each vertex.
  Buckets<Index> trunks;        ///< The items of each trunk, by its lowest pin.
  Buckets<Segment> segments;    ///< By upper item; those that end at a pin come first.
  Buckets<Index> below;         ///< For each item, the other end of each segment.
  Buckets<Index> above;

 private:
  void place_items(const Cluster& cluster);
  void join_items(const Cluster& cluster);
};

/// The left-to-right order of every rank.
struct Order {
  /// Starts with each rank in the order of its item numbers.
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
