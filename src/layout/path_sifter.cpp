#include "layout/path_sifter.h"

#include <algorithm>

namespace irlens::layout {
namespace {

// A crossing outweighs this many items that leave their places.
constexpr int kCrossing = 64;
// Bounds the costs, so that they fit an int together with a slot number.
constexpr int kMaxCost = 1 << 24;

}  // namespace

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

// For the segments that join the window's item to items off the path, in one direction: their
// crossings with segments that do not touch the path, less those that every slot has.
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
        static_cast<int>(std::clamp<std::int64_t>(change * kCrossing, -kMaxCost, kMaxCost));
  }
}

// Given the least cost of reaching each upper slot, gives that for each lower slot.
PathSifter::Costs PathSifter::step(const Window& upper, const Window& lower, const Costs& costs) {
  // The path's segment crosses another if that one is left of it at one end only. `row` holds the
  // crossings for each lower slot, and is kept up to date as the upper slot moves right.
  Costs row{};
  const auto add_from = [&row](int first_slot, int amount) {
    for (int slot = 0; slot < kSlots; ++slot) row[slot] += slot >= first_slot ? amount : 0;
  };
  int weight = 0;
  int sides_down = 0;
  Costs sides_passed{};  // How many of the upper item's side ends are left of each lower slot.
  for (const Index end : layers_.below[upper.item]) {
    if (end == lower.item) {
      weight += kCrossing;
      continue;
    }
    ++sides_down;
    const int first = lower.first_slot_past(order_.position[end]);
    for (int slot = 0; slot < kSlots; ++slot) sides_passed[slot] += slot >= first ? 1 : 0;
  }
  weight = std::min(weight, 4 * kCrossing);
  work_ += layers_.below[upper.item].size() + layers_.above[lower.item].size();

  const auto is_left_of_window = [&](Index item) {
    return static_cast<int>(order_.position[item]) < upper.start;
  };
  int running = 0;
  for (int slot = 1; slot < lower.slots; ++slot) {
    const auto ends = layers_.above[lower.other(slot - 1)];
    work_ += ends.size();
    for (const Index end : ends) {
      if (end != upper.item) running += is_left_of_window(end) ? -weight : weight;
    }
    row[slot] = running;
  }
  // A side segment of the upper item crosses one of the lower item if both lean the same way.
  const auto count_sides = [&](int passed_factor, int constant) {
    for (int slot = 0; slot < kSlots; ++slot)
      row[slot] += passed_factor * sides_passed[slot] + constant;
  };
  for (const Index end : layers_.above[lower.item]) {
    if (sides_down == 0) break;
    if (end != upper.item) count_sides(is_left_of_window(end) ? kCrossing : -kCrossing, 0);
  }

  Costs best;
  best.fill(INT32_MAX);
  for (int slot = 0; slot < upper.slots; ++slot) {
    if (slot > 0) {
      const auto ends = layers_.below[upper.other(slot - 1)];
      work_ += ends.size();
      for (const Index end : ends) {
        if (end == lower.item) {
          count_sides(2 * kCrossing, -sides_down * kCrossing);
        } else {
          add_from(0, weight);
          add_from(lower.first_slot_past(order_.position[end]), -2 * weight);
        }
      }
    }
    for (int to = 0; to < kSlots; ++to) {
      const int cost = std::clamp(costs[slot] + row[to], -2 * kMaxCost, 2 * kMaxCost);
      best[to] = std::min(best[to], cost * kSlots + slot);
    }
  }

  auto& came_from = came_from_.emplace_back();
  const int least = *std::min_element(best.begin(), best.begin() + lower.slots) >> 4;
  for (int to = 0; to < kSlots; ++to) {
    came_from[to] = static_cast<std::uint8_t>(best[to] & (kSlots - 1));
    best[to] = (best[to] >> 4) - least;
  }
  return best;
}

void PathSifter::sift(std::span<const Index> path, Index first_rank) {
  windows_.clear();
  came_from_.clear();
  Costs costs{};
  for (std::size_t i = 0; i < path.size(); ++i) {
    const Window window = window_for(path[i], first_rank + static_cast<Index>(i));
    if (i > 0) costs = step(windows_.back(), window, costs);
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
