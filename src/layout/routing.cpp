#include "layout/sheet.h"

namespace irlens::layout {
namespace {

constexpr int kLabelIndent = 4;

}  // namespace

// Gates need nothing here: the level around the frame has placed the entries' points.
void Sheet::emit_item(Index item, int top, Position origin) {
  if (box_of(item) == kNone) return;
  Layout& layout = shared_.layout;
  Rect& rect = layout.boxes[box_of(item)];
  rect.x = origin.x + x_[item] - rect.width / 2;
  rect.y = origin.y + top;
  for (const Index w : wires_of_[item]) {
    const Wire& wire = level_.wires[w];
    const Position port{origin.x + x_[item] + ports_.of_wire[w], rect.y + rect.height};
    layout.points[wire.start].at = port;
    if (wire.net != kNone) layout.labels[wire.net] = {port.x + kLabelIndent, port.y};
  }
}

void Sheet::emit_gap(Index rank, Position origin, Tips& tips) {
  auto& points = shared_.layout.points;
  const auto extend = [&](Index from, Position to) {
    if (points[from].at == to) return from;
    points.push_back({to, from});
    return static_cast<Index>(points.size() - 1);
  };
  const auto tip_of = [&](const Segment& s) -> Index& {
    return layers_.is_waypoint(s.upper) ? tips.of_waypoint[s.upper] : tips.of_wire[s.wire];
  };
  const int curve_top = origin.y + bands_[rank].bottom;
  const int next_top = origin.y + bands_[rank + 1].top;
  for (const Index item : order_.rank(layers_, rank)) {
    for (const Segment& s : layers_.segments[item]) {
      if (upper_x(s) != lower_x(s))
        tip_of(s) = extend(tip_of(s), {origin.x + upper_x(s), curve_top});
    }
    for (const Segment& s : layers_.segments[item]) {
      const int x = origin.x + lower_x(s);
      Index tip = tip_of(s);
      if (upper_x(s) != lower_x(s)) tip = extend(tip, {x, next_top - kApproach});
      if (s.pin == kNone) {
        tips.of_waypoint[s.lower] = tip;
      } else {
        points[level_.pins[s.pin].end] = {{x, next_top}, tip};
      }
    }
  }
}

void Sheet::emit() {
  Position origin;
  if (level_.frame != kNone) {
    origin = {shared_.layout.boxes[level_.frame].x, shared_.layout.boxes[level_.frame].y};
  }
  Tips tips{.of_waypoint = std::vector<Index>(layers_.item_count())};
  for (const Wire& wire : level_.wires) tips.of_wire.push_back(wire.start);
  for (Index rank = 0; rank < layers_.rank_count(); ++rank) {
    for (const Index item : order_.rank(layers_, rank)) emit_item(item, bands_[rank].top, origin);
    if (rank + 1 < layers_.rank_count()) emit_gap(rank, origin, tips);
  }
}

}  // namespace irlens::layout
