#include "compare/alignment.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace irlens::comparing {
namespace {

using dumps::Axis;
using Axes = std::vector<Axis>;

constexpr std::size_t kMostPermutedAxes = 6;
constexpr std::size_t kMostAlignments = 12;

Axes long_axes(const dumps::DumpedTensor& tensor) {
  Axes axes;
  for (std::size_t i = 0; i < tensor.dims.size(); ++i) {
    if (tensor.dims[i] != 1) axes.push_back({tensor.dims[i], tensor.strides[i]});
  }
  return axes;
}

Axes merged_axes(const Axes& axes) {
  Axes fewer;
  for (const Axis& axis : axes) {
    if (!fewer.empty() && fewer.back().stride == axis.size * axis.stride) {
      fewer.back() = {fewer.back().size * axis.size, axis.stride};
    } else {
      fewer.push_back(axis);
    }
  }
  return fewer;
}

// Splits axes until both sides have the same sizes. Empty if they have no such form.
std::optional<Alignment> in_row_major_order(const Axes& a, const Axes& b) {
  std::array sides{merged_axes(a), merged_axes(b)};
  Alignment shared;
  while (!sides[0].empty() && !sides[1].empty()) {
    const std::int64_t size = std::min(sides[0].back().size, sides[1].back().size);
    shared.insert(shared.begin(), {size, {sides[0].back().stride, sides[1].back().stride}});
    for (Axes& side : sides) {
      if (side.back().size % size != 0) return std::nullopt;
      side.back() = {side.back().size / size, side.back().stride * size};
      if (side.back().size == 1) side.pop_back();
    }
  }
  return shared;
}

template <class Visit>
void for_each_order(const Axes& axes, Visit visit) {
  if (axes.size() > kMostPermutedAxes) return;
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  Axes permuted(axes.size());
  for (bool has_more = true; has_more; has_more = std::ranges::next_permutation(order).found) {
    std::ranges::transform(order, permuted.begin(), [&](std::size_t i) { return axes[i]; });
    visit(permuted);
  }
}

// Whether neighbours in `fine` multiply to the sizes of `coarse`.
bool is_split_of(const Axes& fine, const Axes& coarse) {
  auto next = fine.begin();
  return std::ranges::all_of(coarse, [&](const Axis& axis) {
    std::int64_t size = 1;
    while (size < axis.size && next != fine.end()) size *= (next++)->size;
    return size == axis.size;
  });
}

}  // namespace

std::vector<Alignment> alignments(const dumps::DumpedTensor& a, const dumps::DumpedTensor& b,
                                  bool keeps_order) {
  if (b.count() == 0) return {};
  const Axes first = long_axes(a);
  const Axes second = long_axes(b);
  std::vector<Alignment> all;
  const auto add = [&](const Axes& from) {
    const std::optional<Alignment> found = in_row_major_order(from, second);
    if (found && all.size() < kMostAlignments && std::ranges::count(all, *found) == 0)
      all.push_back(*found);
  };
  if (keeps_order) add(first);
  for_each_order(first, [&](const Axes& permuted) {
    if (is_split_of(permuted, second) || is_split_of(second, permuted)) add(permuted);
  });
  add(first);
  return all;
}

}  // namespace irlens::comparing
