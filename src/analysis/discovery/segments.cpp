// Divides a spine into nested regions, and each sequence of those into repeats, blocks and stages.

#include "analysis/discovery/segments.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/arithmetic.h"
#include "base/progress.h"

namespace irlens::discovery {
namespace {

using Segments = std::vector<Segment>;
using Kind = Segment::Kind;

// These bounds keep the search linear.
constexpr unsigned kDeepestRegion = 10;
constexpr Index kLongestPeriod = 48;
constexpr Index kLeastLooseRepeats = 4;

Segment joined(Kind kind, std::span<Segment> parts) {
  return {
      .kind = kind,
      .range = {parts.front().range.first, parts.back().range.last},
      .children = {std::make_move_iterator(parts.begin()), std::make_move_iterator(parts.end())}};
}

// Overlapping bypasses make one region, from after its entry to its exit.
std::vector<Range> regions_under(const std::vector<Range>& bypasses) {
  std::vector<Range> regions;
  for (const Range bypass : bypasses) {
    if (regions.empty() || bypass.first >= regions.back().last)
      regions.push_back({bypass.first + 1, 0});
    regions.back().last = std::max(regions.back().last, bypass.last);
  }
  return regions;
}

// Without the bypasses from the region's entry and to its exit, inner regions show.
std::vector<Range> bypasses_inside(const std::vector<Range>& bypasses, Range region) {
  std::vector<Range> inner;
  for (auto each = std::ranges::lower_bound(bypasses, region.first, {}, &Range::first);
       each != bypasses.end() && each->first < region.last; ++each) {
    if (each->last < region.last) inner.push_back(*each);
  }
  return inner;
}

// Whether peeling off entries and exits only ever gives a region that is nearly as large, as the
// skip connections of a U-Net do.
bool is_tangle(std::vector<Range> bypasses, Range range) {
  constexpr int kLevels = 3;
  constexpr Index kLeastLength = 24;
  for (int level = 0; level < kLevels; ++level) {
    const std::vector<Range> regions = regions_under(bypasses);
    if (regions.empty()) return false;
    const Range largest = std::ranges::max(regions, {}, &Range::length);
    if (largest.length() < kLeastLength || 4 * largest.length() < 3 * range.length()) return false;
    range = largest;
    bypasses = bypasses_inside(bypasses, range);
  }
  return true;
}

struct Repeat {
  Index start = 0;
  Index period = 0;
  Index end = 0;
};

class Segmenter {
 public:
  Segmenter(const Model& model, const MainFlow& flow, const Spine& spine)
      : model_(model), flow_(flow), spine_(spine) {}
  Segments divide(Range range, std::vector<Range> bypasses, unsigned depth) const;

 private:
  Contents contents(const Segment& segment) const { return spine_.contents(segment.range); }
  const Node* node_at(Index position) const {
    const NodeId id = flow_.steps[spine_.steps[position]].node;
    return id == NodeId::none ? nullptr : &model_[id];
  }
  std::vector<Repeat> repeats_in(const Segments& units, bool by_sizes) const;
  Segments with_repeats(Segments units, bool by_sizes) const;
  const Type* result_type(const Segment& unit) const;
  std::size_t rank_of(const Segment& unit) const {
    return result_type(unit) == nullptr ? 0 : result_type(unit)->dims.size();
  }
  bool finishes_block(const Segment& unit) const;
  Segments with_blocks(Segments units) const;
  std::optional<std::uint64_t> size_of_result(const Segment& unit, std::size_t ignored_axis) const;
  Segments with_stages(Segments units) const;
  Segments with_parts(Segments units) const;

  const Model& model_;
  const MainFlow& flow_;
  const Spine& spine_;
};

// Tandem repeats, the longest first.
std::vector<Repeat> Segmenter::repeats_in(const Segments& units, bool by_sizes) const {
  const auto count = static_cast<Index>(units.size());
  std::vector<std::uint64_t> keys;
  keys.reserve(count);
  for (const Segment& unit : units) {
    const Node* last = node_at(unit.range.last);
    // What is a repeat already matches nothing.
    const std::uint64_t work = unit.is_repeated ? unit.range.first
                               : by_sizes       ? contents(unit).signature
                                                : contents(unit).operators;
    keys.push_back(mix(work, last == nullptr ? 0 : std::hash<std::string_view>()(last->op)));
  }
  std::vector<Repeat> found;
  for (Index period = 1; period <= std::min(kLongestPeriod, count / 2); ++period) {
    for (Index start = 0, at = 0; start + 2 * period <= count; start = ++at) {
      while (at + period < count && keys[at] == keys[at + period]) ++at;
      if (at - start >= period) found.push_back({start, period, at + period});
    }
  }
  const auto size = [&](const Repeat& repeat) {
    const Index end = repeat.end - (repeat.end - repeat.start) % repeat.period;
    return spine_.contents({units[repeat.start].range.first, units[end - 1].range.last}).size;
  };
  std::ranges::stable_sort(found, std::greater(), size);
  return found;
}

Segments Segmenter::with_repeats(Segments units, bool by_sizes) const {
  std::vector<Index> periods(units.size());  // Of the repeat that each unit is in.
  for (auto [start, period, end] : repeats_in(units, by_sizes)) {
    while (start < end && periods[start] != 0) ++start;
    for (Index at = start; at < end; ++at) end = periods[at] != 0 ? at : end;
    // Of the starts that give as many periods, the first that is a region, or else a product.
    const auto rank = [&](Index at) {
      return contents(units[at]).products == 0 ? 0 : units[at].kind == Kind::region ? 2 : 1;
    };
    const Index count = (end - start) / period;
    // Two blocks with the same operators may well be chance.
    if (count < (by_sizes ? 2 : kLeastLooseRepeats)) continue;
    for (Index at = start + 1; at + count * period <= end; ++at)
      start = rank(at) > rank(start) ? at : start;
    const Contents one =
        spine_.contents({units[start].range.first, units[start + period - 1].range.last});
    if (one.products > 0 && one.size > 1)
      std::fill_n(periods.begin() + start, count * period, period);
  }
  Segments result;
  for (Index at = 0; at < units.size(); at += std::max<Index>(periods[at], 1)) {
    if (periods[at] == 0) {
      result.push_back(std::move(units[at]));
      continue;
    }
    Segment period = joined(Kind::period, std::span(units).subspan(at, periods[at]));
    period.children = with_blocks(with_repeats(std::move(period.children), true));
    result.push_back(period.children.size() == 1 ? std::move(period.children[0])
                                                 : std::move(period));
    result.back().is_repeated = true;
    result.back().has_own_sizes = !by_sizes;
  }
  return result;
}

// A bias, a normalization or an activation has the size of what it is applied to.
bool Segmenter::finishes_block(const Segment& unit) const {
  const Contents own = contents(unit);
  if (own.products > 0 || unit.is_repeated || unit.range.first == 0) return false;
  const Segment before{.range = {unit.range.first - 1, unit.range.first - 1}};
  const auto size = size_of_result(unit, SIZE_MAX);
  const auto earlier = size_of_result(before, SIZE_MAX);
  return size && earlier ? size == earlier : own.reductions == 0 || unit.kind == Kind::region;
}

Segments Segmenter::with_blocks(Segments units) const {
  constexpr Index kLargestNormalization = 16;
  Segments result;
  for (auto first = units.begin(); first != units.end();) {
    auto end = first + 1;
    const bool is_product = contents(*first).products > 0;
    const auto is_light = [&](const Segment& unit) {
      return is_product ? finishes_block(unit)
                        : contents(unit).products == 0 && !unit.is_repeated &&
                              rank_of(unit) == rank_of(*first);
    };
    while (!first->is_repeated && end != units.end() && is_light(*end)) ++end;
    // What follows a product may normalize too.
    const auto light = first + (is_product ? 1 : 0);
    Segments inner(std::make_move_iterator(first), std::make_move_iterator(light));
    const Contents rest =
        light == end ? Contents() : spine_.contents({light->range.first, end[-1].range.last});
    if (end - light > 1 && rest.reductions > 0 && rest.roots > 0 && rest.activations == 0 &&
        rest.size <= kLargestNormalization) {
      inner.push_back(joined(Kind::block, std::span(light, end)));
    } else {
      std::move(light, end, std::back_inserter(inner));
    }
    first = end;
    if (!is_product || inner.size() == 1) {
      std::ranges::move(inner, std::back_inserter(result));
    } else if (inner[0].kind == Kind::region) {
      Segment& region = result.emplace_back(std::move(inner[0]));
      region.range.last = inner.back().range.last;
      std::move(inner.begin() + 1, inner.end(), std::back_inserter(region.children));
    } else {
      result.push_back(joined(Kind::block, inner));
    }
  }
  return result;
}

const Type* Segmenter::result_type(const Segment& unit) const {
  const Node* node = node_at(unit.range.last);
  if (node == nullptr || node->outputs.empty() || node->outputs[0] == ValueId::none) return nullptr;
  const Type& type = model_[node->outputs[0]].type;
  return type.ranked ? &type : nullptr;
}

std::optional<std::uint64_t> Segmenter::size_of_result(const Segment& unit,
                                                       std::size_t ignored_axis) const {
  if (result_type(unit) == nullptr) return {};
  const Type& type = *result_type(unit);
  std::uint64_t hash = type.dims.size();
  for (std::size_t axis = 0; axis < type.dims.size(); ++axis) {
    if (axis != ignored_axis || type.dims.size() != 4)
      hash = mix(hash, static_cast<std::uint64_t>(type.dims[axis].size));
  }
  return hash;
}

// If the whole size gives too many stages, the channels may differ, wherever they are.
Segments Segmenter::with_stages(Segments units) const {
  constexpr std::size_t kMostPieces = 16;
  constexpr std::size_t kLeastUnits = 8;
  for (const std::size_t axis : {SIZE_MAX, std::size_t{1}, std::size_t{3}}) {
    std::vector<std::span<Segment>> pieces;
    for (auto first = units.begin(); first != units.end() && pieces.size() <= kMostPieces;) {
      const auto size = size_of_result(*first, axis);
      const auto end = std::find_if(first + 1, units.end(), [&](const Segment& unit) {
        return !size || size_of_result(unit, axis) != size;
      });
      pieces.emplace_back(std::exchange(first, end), end);
    }
    const auto is_stage = [&](std::span<Segment> piece) {
      return std::ranges::count_if(
                 piece, [&](const Segment& unit) { return contents(unit).products > 0; }) > 1;
    };
    if (units.size() < kLeastUnits || pieces.size() > kMostPieces ||
        std::ranges::count_if(pieces, is_stage) < 3)
      continue;
    Segments result;
    for (const std::span<Segment> piece : pieces) {
      if (is_stage(piece)) {
        result.push_back(joined(Kind::stage, piece));
        result.back().children = with_parts(std::move(result.back().children));
      } else {
        std::ranges::move(piece, std::back_inserter(result));
      }
    }
    return result;
  }
  return units;
}

Segments Segmenter::with_parts(Segments units) const {
  std::vector<std::size_t> starts;  // Of what shows as one box.
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (at == 0 || !units[at].is_repeated || !units[at - 1].is_repeated ||
        contents(units[at]).operators != contents(units[at - 1]).operators)
      starts.push_back(at);
  }
  if (starts.size() <= kMostChildren) return units;
  const std::size_t count = starts.size();
  starts.push_back(units.size());
  const std::size_t parts = std::min(kParts, count / (kMostChildren / 4));
  Segments result;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t first = starts[part * count / parts];
    result.push_back(joined(
        Kind::part, std::span(units).subspan(first, starts[(part + 1) * count / parts] - first)));
    result.back().children = with_parts(std::move(result.back().children));
  }
  return result;
}

Segments Segmenter::divide(Range range, std::vector<Range> bypasses, unsigned depth) const {
  checkpoint();
  if (depth == kDeepestRegion) bypasses.clear();
  if (is_tangle(bypasses, range)) {
    const auto is_one_region = [&] {
      return std::ranges::any_of(regions_under(bypasses), [&](Range region) {
        return 4 * region.length() > range.length();
      });
    };
    for (Index longest = range.length() / 4; is_one_region(); longest /= 2)
      std::erase_if(bypasses, [&](Range bypass) { return bypass.length() > longest; });
  }
  Segments units;
  Index next = range.first;
  const auto add_steps_before = [&](Index end) {
    for (; next < end; ++next) units.push_back({.range = {next, next}});
  };
  for (const Range region : regions_under(bypasses)) {
    add_steps_before(region.first);
    units.push_back({.kind = Kind::region,
                     .range = region,
                     .exit = region.last,
                     .children = divide(region, bypasses_inside(bypasses, region), depth + 1)});
    next = region.last + 1;
  }
  add_steps_before(range.last + 1);
  return with_parts(
      with_stages(with_blocks(with_repeats(with_repeats(std::move(units), true), false))));
}

}  // namespace

std::vector<Segment> segments_of(const Model& model, const MainFlow& flow, const Spine& spine) {
  return Segmenter(model, flow, spine)
      .divide({0, static_cast<Index>(spine.steps.size() - 1)}, spine.bypasses, 0);
}

}  // namespace irlens::discovery
