// Sifting moves one vertex to the position in its rank where it causes the fewest crossings. Here a
// whole path is sifted at once: dynamic programming from rank to rank finds the best combination of
// positions, as in the Viterbi algorithm.

#include "layout/path_sifter.h"

#include <algorithm>
#include <utility>

#include "base/vectorized.h"

namespace irlens::layout {
namespace {

// Moving an item costs 1, so items move only where that saves crossings.
constexpr int kCrossingCost = 64;
// Bounds the costs, so that they fit an int together with a slot number.
constexpr int kMaxCost = 1 << 22;
// Parallel segments on the path count as up to four.
constexpr int kMaxEdgeCost = 4 * kCrossingCost;
// With more segments than this at one item, costs could overflow, so nothing is sifted.
constexpr std::size_t kLargestDegree = 4096;

using Costs = std::array<int, PathSifter::kSlots>;

// Entry n has all bits set from slot n on.
constexpr auto kFromSlot = [] {
  std::array<Costs, PathSifter::kSlots + 1> masks{};
  for (std::size_t first = 0; first < masks.size(); ++first) {
    std::fill(masks[first].begin() + first, masks[first].end(), -1);
  }
  return masks;
}();

// GCC would unroll a loop this short before it vectorizes, and then leave most of it scalar.
template <class Visit>
[[gnu::always_inline]] inline void for_each_slot(Visit visit) {
#pragma GCC unroll 2
  for (int slot = 0; slot < PathSifter::kSlots; ++slot) visit(slot);
}

[[gnu::always_inline]] inline void add_where(Costs& costs, const Costs& mask, int amount) {
  for_each_slot([&](int slot) { costs[slot] += mask[slot] & amount; });
}

}  // namespace

PathSifter::PathSifter(const Layers& layers, Order& order) : layers_(layers), order_(order) {
  for (Index item = 0; item < layers.item_count(); ++item) {
    if (degree(item) > kLargestDegree) most_degree_ = 0;
  }
}

int PathSifter::Window::first_slot_past(Index position) const {
  const int offset = static_cast<int>(position) - start;
  return std::clamp(offset < own_slot ? offset + 1 : offset, 0, slots);
}

PathSifter::Window PathSifter::window_for(Index item, Index rank) const {
  const int width = static_cast<int>(layers_.width(rank));
  const int position = static_cast<int>(order_.position[item]);
  const int slots = std::min(width, kSlots);
  const int start = std::clamp(position - slots / 2, 0, width - slots);
  return {item, &order_.items[layers_.first[rank] + static_cast<Index>(start)], start, slots,
          position - start};
}

// A side segment joins an item of the path to an item off it. For each slot, this adds the
// crossings of the side segments in one direction with segments that do not touch the path,
// relative to slot 0.
void PathSifter::add_side_costs(const Window& window, const Buckets<Index>& neighbours,
                                Index on_path, Costs& costs) {
  if (window.slots == 1) return;
  side_ends_.clear();
  for (const Index end : neighbours[window.item]) {
    if (end != on_path) side_ends_.push_back(order_.position[end]);
  }
  if (side_ends_.empty()) return;
  std::int64_t change = 0;
  for (int slot = 1; slot < window.slots; ++slot) {
    const auto passed = neighbours[window.other(slot - 1)];
    work_ += passed.size() * side_ends_.size();
    for (const Index end : passed) {
      if (end == on_path) continue;
      const Index place = order_.position[end];
      for (const Index own : side_ends_) change += (place > own ? 1 : 0) - (place < own ? 1 : 0);
    }
    costs[slot] +=
        static_cast<int>(std::clamp<std::int64_t>(change * kCrossingCost, -kMaxCost, kMaxCost));
  }
}

// Given the least cost of reaching each upper slot, finds that for each lower slot.
IRLENS_VECTORIZED void PathSifter::step(const Window& upper, const Window& lower, Costs& costs) {
  const auto right_of = [&](Index item) -> const Costs& {
    return kFromSlot[lower.first_slot_past(order_.position[item])];
  };
  const auto is_left_of_window = [&](Index item) {
    return std::cmp_less(order_.position[item], upper.start);
  };
  int weight = 0;
  int sides_down = 0;
  Costs sides_passed{};  // For the upper item's side ends that are left of each lower slot.
  for (const Index end : layers_.below[upper.item]) {
    if (end == lower.item) {
      weight = std::min(weight + kCrossingCost, kMaxEdgeCost);
    } else {
      sides_down += kCrossingCost;
      add_where(sides_passed, right_of(end), kCrossingCost);
    }
  }

  // The path's segment crosses another if that one is left of it at one end only. `row` holds the
  // crossings for each lower slot, and is kept up to date as the upper slot moves right.
  Costs row{};
  std::size_t work = kSlots;
  for (int slot = 1, running = 0; slot < lower.slots; ++slot) {
    for (const Index end : layers_.above[lower.other(slot - 1)]) {
      if (end != upper.item) running += is_left_of_window(end) ? -weight : weight;
      ++work;
    }
    row[slot] = running;
  }
  // A side segment of the upper item crosses one of the lower item if both lean the same way.
  const auto add_sides = [&](int factor, int constant) {
    for_each_slot([&](int to) { row[to] += factor * sides_passed[to] + constant; });
  };
  for (const Index end : layers_.above[lower.item]) {
    if (end != upper.item) add_sides(is_left_of_window(end) ? 1 : -1, 0);
  }

  // The low bits of each cost carry the upper slot that it came from.
  Costs best;
  best.fill(INT32_MAX);
  for (int slot = 0;; ++slot) {
    const int base = costs[slot] * kSlots + slot;
    for_each_slot([&](int to) { best[to] = std::min(best[to], row[to] * kSlots + base); });
    if (slot + 1 == upper.slots) break;
    for (const Index end : layers_.below[upper.other(slot)]) {
      if (end == lower.item) {
        add_sides(2, -sides_down);
      } else {
        const Costs& is_right = right_of(end);
        for_each_slot([&](int to) { row[to] += weight - (is_right[to] & (2 * weight)); });
      }
      ++work;
    }
  }

  auto& came_from = came_from_.emplace_back();
  const int staying = best[lower.own_slot] >> kSlotBits;
  for_each_slot(
      [&](int to) { came_from[to] = static_cast<std::uint8_t>(best[to] & (kSlots - 1)); });
  for_each_slot([&](int to) {
    costs[to] = std::max(std::min((best[to] >> kSlotBits) - staying, kMaxCost), -kMaxCost);
  });
  work_ += work;
}

void PathSifter::sift(std::span<const Index> path, Index first_rank) {
  windows_.clear();
  came_from_.clear();
  Costs costs{};
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Window window = window_for(path[i], first_rank + static_cast<Index>(i));
    if (i > 0) step(windows_.back(), window, costs);
    add_side_costs(window, layers_.above, i > 0 ? path[i - 1] : kNone, costs);
    add_side_costs(window, layers_.below, i + 1 < path.size() ? path[i + 1] : kNone, costs);
    --costs[window.own_slot];
    windows_.push_back(window);
  }

  int slot = static_cast<int>(
      std::min_element(costs.begin(), costs.begin() + windows_.back().slots) - costs.begin());
  for (std::size_t i = path.size(); i-- > 0;) {
    const Window& window = windows_[i];
    Index* items = &order_.items[layers_.first[first_rank + i] + static_cast<Index>(window.start)];
    const int direction = slot > window.own_slot ? 1 : -1;
    for (int at = window.own_slot; at != slot; at += direction) {
      std::swap(order_.position[items[at]], order_.position[items[at + direction]]);
      std::swap(items[at], items[at + direction]);
    }
    if (i > 0) slot = came_from_[i - 1][slot];
  }
}

}  // namespace irlens::layout
