#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

/// Takes a whole downward path out of the order and puts it back where it has the fewest crossings.
/// Sifting one item at a time cannot move a long wire to the other side of a box, because every
/// single step adds crossings.
class PathSifter {
 public:
  /// Only `kSlots` positions around an item's own are tried, which keeps wide ranks affordable.
  static constexpr int kSlotBits = 4;
  static constexpr int kSlots = 1 << kSlotBits;

  PathSifter(const Layers& layers, Order& order);

  /// Items with very many segments stay where they are: moving them costs the most and gains least.
  bool can_move(Index item) const { return degree(item) <= most_degree_; }

  /// `path` has one movable item in each rank from `first_rank` on. Never adds crossings.
  void sift(std::span<const Index> path, Index first_rank);

  /// The segments looked at so far, as a measure of time that is the same on every machine.
  std::uint64_t work() const { return work_; }

 private:
  using Costs = std::array<int, kSlots>;
  static constexpr std::size_t kMostMovableDegree = 100;

  // The places that one item of the path may take. Slot s has s of the window's other items on its
  // left.
  struct Window {
    Index item;
    const Index* items;  // The rank's, from the window's start.
    int start;
    int slots;
    int own_slot;

    Index other(int i) const { return items[i < own_slot ? i : i + 1]; }
    // The first slot that is right of a position in the rank: 0 to `slots`.
    int first_slot_past(Index position) const;
  };

  std::size_t degree(Index item) const {
    return layers_.above[item].size() + layers_.below[item].size();
  }
  Window window_for(Index item, Index rank) const;
  void add_side_costs(const Window& window, const Buckets<Index>& neighbours, Index on_path,
                      Costs& costs);
  void step(const Window& upper, const Window& lower, Costs& costs);

  const Layers& layers_;
  Order& order_;
  std::vector<Window> windows_;
  std::vector<std::array<std::uint8_t, kSlots>> came_from_;
  std::vector<Index> side_ends_;
  std::size_t most_degree_ = kMostMovableDegree;  // 0 if nothing may move.
  std::uint64_t work_ = 0;
};

}  // namespace irlens::layout
