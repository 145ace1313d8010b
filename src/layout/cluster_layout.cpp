// Coordinate assignment for one cluster: the order and position of the ports on each box, the
// height of each rank, and the size of the frame.
//
// viewer/arrange.js repeats `measure`, and tests/viewer/test_layout.py compares the two.

#include "layout/cluster_layout.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <tuple>

namespace irlens::layout {
namespace {

constexpr int kMargin = 16;
constexpr int kFramePadding = 14;
constexpr int kCornerInset = 8;  // Keeps lines off a box's rounded corners.
constexpr int kPinPitch = 9;
constexpr int kWirePitch = 14;
constexpr int kLabelPadding = 10;
constexpr int kLeastPinSpread = 14;  // From a box's middle, for lines that come from beside it.
// The height of the gap between two ranks, in which lines curve.
constexpr int kLeastCurve = 13;
constexpr int kMostCurve = 800;
constexpr int kCurvePerRootOfShift = 3;
constexpr int kMostShiftPerHeight = 3;  // Where two lines shift the same way.

}  // namespace

ClusterLayout::ClusterLayout(const Cluster& cluster, OrderedLayers ordered, SharedState& shared)
    : cluster_(cluster),
      shared_(shared),
      layers_(std::move(ordered.layers)),
      order_(std::move(ordered.order)) {
  // The wires that leave a box are sorted by the barycenter of their targets: a sum and a count.
  std::vector<std::pair<double, int>> targets(cluster.wires.size());
  for (const Segment& segment : layers_.segments.all()) {
    if (layers_.is_dummy(segment.upper)) continue;
    targets[segment.wire].first += order_.position[segment.lower];
    ++targets[segment.wire].second;
  }
  wires_of_ = Buckets<Index>(layers_.item_count(), [&](auto add) {
    for (Index w = 0; w < cluster.wires.size(); ++w) add(layers_.item[cluster.wires[w].source], w);
  });
  for (const Index item : layers_.item) {
    if (wires_of_[item].size() < 2) continue;
    std::ranges::sort(wires_of_[item], {}, [&](Index wire) {
      return std::pair(targets[wire].first / targets[wire].second, wire);
    });
  }
  // Visiting wires left to right lists each item's arrivals in that order too.
  std::vector<Index> wire_place(cluster.wires.size());
  for (Index place = 0; const Index wire : wires_of_.all()) {
    wire_place[wire] = place++;
    const Wire& leaving = cluster.wires[wire];
    if (is_frame(layers_.item[leaving.source])) shared.gate_places[leaving.start] = place;
  }
  arrivals_ = Buckets<const Segment*>(layers_.item_count(), [&](auto add) {
    for (const Segment& segment : layers_.segments.all()) {
      if (segment.pin != kNone) add(segment.lower, &segment);
    }
  });
  for (const Index item : layers_.item) {
    std::ranges::sort(arrivals_[item], {}, [&](const Segment* s) {
      return std::tuple(order_.position[s->upper], wire_place[s->wire], cluster.pins[s->pin].link);
    });
    if (!is_frame(item)) continue;
    for (Index place = 0; const Segment* arrival : arrivals_[item]) {
      shared.gate_places[cluster.pins[arrival->pin].end] = place++;
    }
  }
}

Index ClusterLayout::box_of(Index item) const {
  if (layers_.is_dummy(item)) return kNone;
  const Vertex& vertex = cluster_.vertices[layers_.vertex[item]];
  return vertex.kind == Vertex::Kind::box ? vertex.id : kNone;
}

bool ClusterLayout::is_frame(Index item) const {
  return box_of(item) != kNone && shared_.problem.boxes[box_of(item)].is_frame;
}

int ClusterLayout::label_width(Index wire) const {
  const Index net = cluster_.wires[wire].labelled_net;
  return net == kNone ? 0 : shared_.problem.nets[net].label_width;
}

int ClusterLayout::pin_pitch(Index pin) const {
  return kPinPitch + shared_.problem.links[cluster_.pins[pin].link].label_width;
}

// Widens a box until its lines fit, and places the wires that leave it.
Extent ClusterLayout::size_box(Index item) {
  Rect& rect = shared_.layout.boxes[box_of(item)];
  const auto wires = wires_of_[item];
  if (is_frame(item)) {
    for (const Index wire : wires) {
      ports_.of_wire[wire] = shared_.gate_offsets[cluster_.wires[wire].start];
    }
    for (const Segment* arrival : arrivals_[item]) {
      ports_.of_pin[arrival->pin] = shared_.gate_offsets[cluster_.pins[arrival->pin].end];
    }
    return {rect.width / 2, rect.width / 2, true};
  }

  int pins_width = 0;
  for (const Segment* arrival : arrivals_[item]) pins_width += pin_pitch(arrival->pin);
  int wires_width = 0;
  for (std::size_t i = 0; i < wires.size(); ++i) {
    if (i > 0) wires_width += std::max(kWirePitch, label_width(wires[i - 1]) + kLabelPadding);
    ports_.of_wire[wires[i]] = wires_width;
  }
  for (const Index wire : wires) ports_.of_wire[wire] -= wires_width / 2;
  const int half =
      (std::max(rect.width, std::max(pins_width, wires_width) + 2 * kCornerInset) + 1) / 2;
  rect.width = 2 * half;

  const int loops = static_cast<int>(shared_.self_links[box_of(item)]) * kLoopSpacing;
  const int label_end =
      wires.empty() ? 0 : ports_.of_wire[wires.back()] + label_width(wires.back());
  return {half, std::max(half + loops, label_end)};
}

// Each line meets the box as near as it can to where it comes from.
void ClusterLayout::spread_pins(Index item) {
  const auto arrivals = arrivals_[item];
  if (arrivals.empty()) return;
  const int reach = shared_.layout.boxes[box_of(item)].width / 2 - kCornerInset;
  const auto offset = [&](std::size_t i) -> int& { return ports_.of_pin[arrivals[i]->pin]; };
  const auto pitch = [&](std::size_t i) { return pin_pitch(arrivals[i]->pin); };
  const auto source = [&](std::size_t i) { return upper_x(*arrivals[i]) - x_[item]; };

  std::size_t anchor = 0;
  for (std::size_t i = 0; i < arrivals.size(); ++i) {
    if (std::abs(source(i)) < std::abs(source(anchor))) anchor = i;
    const int spread =
        arrivals.size() == 1 ? 0 : std::max(reach / 2, std::min(reach, kLeastPinSpread));
    offset(i) = std::abs(source(i)) <= reach ? source(i) : std::clamp(source(i), -spread, spread);
  }
  const std::size_t last = arrivals.size() - 1;
  const auto push_right = [&](std::size_t from) {
    for (std::size_t i = from; i < last; ++i) {
      offset(i + 1) = std::max(offset(i + 1), offset(i) + pitch(i));
    }
  };
  push_right(anchor);
  offset(last) = std::min(offset(last), reach);
  for (std::size_t i = last; i > 0; --i) {
    offset(i - 1) = std::min(offset(i - 1), offset(i) - pitch(i - 1));
  }
  offset(0) = std::max(offset(0), -reach);
  push_right(0);
}

// The further lines shift sideways, the more height they get. Two that shift the same way need a
// steeper slope, or they would be too flat to tell apart.
int ClusterLayout::curve_height(Index rank) const {
  struct Shifts {
    int widest = 0;
    Index wire = kNone;
    int second = 0;  // Of another wire.
  };
  std::array<Shifts, 2> directions;
  for (const Index item : order_.rank(layers_, rank)) {
    for (const Segment& s : layers_.segments[item]) {
      const int shift = std::abs(upper_x(s) - lower_x(s));
      Shifts& known = directions[upper_x(s) < lower_x(s) ? 0 : 1];
      if (s.wire != known.wire)
        known.second = std::max(known.second, std::min(shift, known.widest));
      if (shift > known.widest) known = {shift, s.wire, known.second};
    }
  }
  int height = kLeastCurve;
  for (const Shifts& shifts : directions) {
    height = std::max({height, static_cast<int>(kCurvePerRootOfShift * std::sqrt(shifts.widest)),
                       shifts.second / kMostShiftPerHeight});
  }
  return std::min(height, kMostCurve);
}

// A band is the vertical extent of a rank, and boxes are aligned to its top. Lines curve only
// between bands, where there are no boxes.
void ClusterLayout::stack_ranks(int top) {
  bands_.resize(layers_.rank_count());
  for (Index rank = 0; rank < layers_.rank_count(); ++rank) {
    int height = 0;
    for (const Index item : order_.rank(layers_, rank)) {
      if (box_of(item) == kNone) continue;
      const bool labelled =
          std::ranges::any_of(wires_of_[item], [&](Index wire) { return label_width(wire) > 0; });
      height = std::max(height,
                        shared_.layout.boxes[box_of(item)].height + (labelled ? kLabelHeight : 0));
    }
    bands_[rank] = {top, top + height};
    top += height + curve_height(rank) + kStraightEnd;
  }
}

void ClusterLayout::fit_frame(const std::vector<Extent>& extents) {
  const bool is_root = cluster_.frame == kNone;
  const Box title = is_root ? Box{} : shared_.problem.boxes[cluster_.frame];
  const int padding = is_root ? kMargin : kFramePadding;
  int left = x_.empty() ? 0 : INT_MAX;
  int right = x_.empty() ? 0 : INT_MIN;
  for (Index item = 0; item < x_.size(); ++item) {
    left = std::min(left, x_[item] - extents[item].left - padding);
    right = std::max(right, x_[item] + extents[item].right + padding);
  }
  bool has_entries = false;
  bool has_exits = false;
  for (Index v = 0; v < cluster_.vertices.size(); ++v) {
    has_exits |= cluster_.vertices[v].kind == Vertex::Kind::exit;
    if (cluster_.vertices[v].kind != Vertex::Kind::entry) continue;
    has_entries = true;
    left = std::min(left, x_[layers_.item[v]] - title.width);  // No line strikes the title.
  }
  const int spare = std::max(0, title.width - (right - left));
  const int half = std::max(padding, (right - left + spare + 1) / 2);
  for (int& x : x_) x -= left - spare / 2;
  for (Index v = 0; v < cluster_.vertices.size(); ++v) {
    const Vertex& gate = cluster_.vertices[v];
    if (gate.kind != Vertex::Kind::box) shared_.gate_offsets[gate.id] = x_[layers_.item[v]] - half;
  }

  stack_ranks(is_root ? padding : title.height + (has_entries ? -kStraightEnd : padding / 2));
  const int height =
      (bands_.empty() ? title.height + padding : bands_.back().bottom) + (has_exits ? 0 : padding);
  if (is_root) {
    shared_.layout.width = 2 * half;
    shared_.layout.height = height;
  } else {
    shared_.layout.boxes[cluster_.frame] = {0, 0, 2 * half, height};
  }
}

void ClusterLayout::measure() {
  ports_ = {std::vector<int>(cluster_.wires.size()), std::vector<int>(cluster_.pins.size())};
  std::vector<Extent> extents(layers_.item_count());
  for (const Index item : layers_.item) {
    if (box_of(item) != kNone) extents[item] = size_box(item);
  }
  x_ = place_horizontally(layers_, order_, extents, ports_);
  for (const Index item : layers_.item) {
    if (box_of(item) != kNone && !is_frame(item)) spread_pins(item);
  }
  fit_frame(extents);
}

}  // namespace irlens::layout
