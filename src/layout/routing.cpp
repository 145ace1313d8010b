// Edge routing. A line is vertical while it passes a rank, and changes its x only in the gap
// between two ranks, where there are no boxes. So routing needs no search for obstacles.

#include "layout/cluster_layout.h"

namespace irlens::layout {
namespace {

constexpr int kLabelIndent = 4;

}  // namespace

// Gates need nothing here: the cluster around the frame has placed the entries' points.
void ClusterLayout::emit_item(Index item, int top, Position origin) {
  if (box_of(item) == kNone) return;
  Layout& layout = shared_.layout;
  Rect& rect = layout.boxes[box_of(item)];
  rect.x = origin.x + x_[item] - rect.width / 2;
  rect.y = origin.y + top;
  for (const Index w : wires_of_[item]) {
    const Wire& wire = cluster_.wires[w];
    const Position port{origin.x + x_[item] + ports_.of_wire[w], rect.y + rect.height};
    layout.points[wire.start].at = port;
    if (wire.labelled_net != kNone)
      layout.labels[wire.labelled_net] = {port.x + kLabelIndent, port.y};
  }
}

void ClusterLayout::emit_gap(Index rank, Position origin, LineEnds& ends) {
  auto& points = shared_.layout.points;
  const auto extend = [&](Index from, Position to) {
    if (points[from].at == to) return from;
    points.push_back({to, from});
    return static_cast<Index>(points.size() - 1);
  };
  const auto end_of = [&](const Segment& s) -> Index& {
    return layers_.is_dummy(s.upper) ? ends.of_dummy[s.upper] : ends.of_wire[s.wire];
  };
  const int curve_top = origin.y + bands_[rank].bottom;
  const int next_top = origin.y + bands_[rank + 1].top;
  for (const Index item : order_.rank(layers_, rank)) {
    for (const Segment& s : layers_.segments[item]) {
      if (upper_x(s) != lower_x(s))
        end_of(s) = extend(end_of(s), {origin.x + upper_x(s), curve_top});
    }
    for (const Segment& s : layers_.segments[item]) {
      const int x = origin.x + lower_x(s);
      Index end = end_of(s);
      if (upper_x(s) != lower_x(s)) end = extend(end, {x, next_top - kStraightEnd});
      if (s.pin == kNone) {
        ends.of_dummy[s.lower] = end;
      } else {
        points[cluster_.pins[s.pin].end] = {{x, next_top}, end};
      }
    }
  }
}

void ClusterLayout::emit() {
  Position origin;
  if (cluster_.frame != kNone) {
    origin = {shared_.layout.boxes[cluster_.frame].x, shared_.layout.boxes[cluster_.frame].y};
  }
  LineEnds ends{.of_dummy = std::vector<Index>(layers_.item_count())};
  for (const Wire& wire : cluster_.wires) ends.of_wire.push_back(wire.start);
  for (Index rank = 0; rank < layers_.rank_count(); ++rank) {
    for (const Index item : order_.rank(layers_, rank)) emit_item(item, bands_[rank].top, origin);
    if (rank + 1 < layers_.rank_count()) emit_gap(rank, origin, ends);
  }
}

}  // namespace irlens::layout
