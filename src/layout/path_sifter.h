#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

/// Takes a whole downward path out of the order and puts it back where it crosses least, by
/// dynamic programming over its ranks. Moving one item at a time cannot carry a long wire to the
/// other side of anything; this can.
class PathSifter {
 public:
  PathSifter(const Layers& layers, Order& order) : layers_(layers), order_(order) {}

  /// Items with very many segments stay where they are: moving them costs the most and gains least.
  bool can_move(Index item) const {
    constexpr std::size_t kMaxDegree = 100;
    return layers_.above[item].size() + layers_.below[item].size() <= kMaxDegree;
  }

  /// `path` has one movable item in each rank from `first_rank` on. Never adds crossings.
  void sift(std::span<const Index> path, Index first_rank);

  /// The segments looked at so far, as a measure of time that is the same on every machine.
  std::uint64_t work() const { return work_; }

 private:
  // Only so many places around an item's own are tried, which keeps wide ranks affordable.
  static constexpr int kSlots = 16;
  using Costs = std::array<int, kSlots>;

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

  Window window_for(Index item, Index rank) const;
  void add_side_costs(const Window& window, const Buckets<Index>& neighbours, Index on_path,
                      Costs& costs);
  Costs step(const Window& upper, const Window& lower, const Costs& costs);

  const Layers& layers_;
  Order& order_;
  std::vector<Window> windows_;
  std::vector<std::array<std::uint8_t, kSlots>> came_from_;
  std::vector<Index> side_ends_;
  std::uint64_t work_ = 0;
};

}  // namespace irlens::layout
