#include "layout/plan.h"

#include "layout/sheet.h"

namespace irlens::layout {

LevelPlan Sheet::plan(std::vector<Index>& items_of_gates) const {
  const ColumnPlan columns =
      plan_columns(layers_, order_,
                   {std::vector<int>(level_.wires.size()), std::vector<int>(level_.pins.size())});
  LevelPlan plan{.frame = level_.frame, .longest_column = columns.longest};
  for (Index rank = 0; rank < layers_.rank_count(); ++rank)
    plan.rank_widths.push_back(layers_.width(rank));

  std::vector<Index> numbers(layers_.item_count());
  std::vector<Index> wire_numbers(level_.wires.size());
  std::vector<Index> places(level_.pins.size());
  for (const Index item : order_.items) {
    const Index number = numbers[item] = static_cast<Index>(plan.items.size());
    LevelPlan::Item& planned = plan.items.emplace_back(
        LevelPlan::Item{.box = box_of(item), .column = columns.of_item[item]});
    if (layers_.is_waypoint(item)) continue;
    const Vertex& vertex = level_.vertices[layers_.vertex[item]];
    planned.kind = static_cast<LevelPlan::Item::Kind>(vertex.kind);
    if (vertex.kind == Vertex::Kind::box) {
      planned.loops = shared_.self_links[vertex.id];
    } else {
      items_of_gates[vertex.id] = number;
    }
    for (const Index w : wires_of_[item]) {
      const Wire& wire = level_.wires[w];
      wire_numbers[w] = static_cast<Index>(plan.wires.size());
      plan.wires.push_back({number, wire.owner, wire.net != kNone, wire.is_reversed,
                            is_frame(item) ? wire.start : kNone});
    }
    for (Index place = 0; const Segment* arrival : arrivals_[item]) places[arrival->pin] = place++;
  }
  for (const Index item : order_.items) {
    for (const Segment& s : layers_.segments[item]) {
      LevelPlan::Segment& planned = plan.segments.emplace_back(
          LevelPlan::Segment{numbers[s.upper], numbers[s.lower], wire_numbers[s.wire],
                             columns.straight[s.lower] == &s});
      if (s.pin == kNone) continue;
      planned.place = places[s.pin];
      planned.link = level_.pins[s.pin].link;
      if (is_frame(s.lower) && planned.link == kNone) planned.gate = level_.pins[s.pin].end;
    }
  }
  return plan;
}

std::vector<LevelPlan> plan_levels(const Problem& problem) {
  const Levels split = split_into_levels(problem);
  Layout unused;
  Shared shared{problem,
                unused,
                std::vector<Index>(split.point_count),
                {},
                std::vector<Index>(problem.boxes.size())};
  for (const Index link : split.self_links) ++shared.self_links[problem.links[link].target];

  std::vector<Index> items_of_gates(split.point_count);
  LevelOrderer orderer;
  std::vector<LevelPlan> plans;
  plans.reserve(split.levels.size());
  for (const Level& level : split.levels)
    plans.push_back(
        Sheet(level, orderer.order(level, shared.gate_places), shared).plan(items_of_gates));
  const auto resolve = [&](Index& gate) {
    if (gate != kNone) gate = items_of_gates[gate];
  };
  for (LevelPlan& plan : plans) {
    for (LevelPlan::Wire& wire : plan.wires) resolve(wire.gate);
    for (LevelPlan::Segment& segment : plan.segments) resolve(segment.gate);
  }
  return plans;
}

}  // namespace irlens::layout
