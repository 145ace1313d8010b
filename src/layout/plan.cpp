// Exports the ranks, orders and blocks of each cluster, so that the page can assign coordinates
// itself.

#include "layout/plan.h"

#include "layout/cluster_layout.h"

namespace irlens::layout {

ClusterPlan ClusterLayout::plan(std::vector<Index>& items_of_gates) const {
  const BlockPlan blocks = plan_blocks(
      layers_, order_,
      {std::vector<int>(cluster_.wires.size()), std::vector<int>(cluster_.pins.size())});
  ClusterPlan plan{.frame = cluster_.frame, .longest_block = blocks.longest};
  for (Index rank = 0; rank < layers_.rank_count(); ++rank)
    plan.rank_widths.push_back(layers_.width(rank));

  std::vector<Index> numbers(layers_.item_count());
  std::vector<Index> wire_numbers(cluster_.wires.size());
  std::vector<Index> places(cluster_.pins.size());
  for (const Index item : order_.items) {
    const Index number = numbers[item] = static_cast<Index>(plan.items.size());
    ClusterPlan::Item& planned = plan.items.emplace_back(
        ClusterPlan::Item{.box = box_of(item), .block = blocks.of_item[item]});
    if (layers_.is_dummy(item)) continue;
    const Vertex& vertex = cluster_.vertices[layers_.vertex[item]];
    planned.kind = static_cast<ClusterPlan::Item::Kind>(vertex.kind);
    if (vertex.kind == Vertex::Kind::box) {
      planned.loops = shared_.self_links[vertex.id];
    } else {
      items_of_gates[vertex.id] = number;
    }
    for (const Index w : wires_of_[item]) {
      const Wire& wire = cluster_.wires[w];
      wire_numbers[w] = static_cast<Index>(plan.wires.size());
      plan.wires.push_back({number, wire.net, wire.labelled_net != kNone, wire.is_reversed,
                            is_frame(item) ? wire.start : kNone});
    }
    for (Index place = 0; const Segment* arrival : arrivals_[item]) places[arrival->pin] = place++;
  }
  for (const Index item : order_.items) {
    for (const Segment& s : layers_.segments[item]) {
      ClusterPlan::Segment& planned = plan.segments.emplace_back(
          ClusterPlan::Segment{numbers[s.upper], numbers[s.lower], wire_numbers[s.wire],
                               blocks.straight[s.lower] == &s});
      if (s.pin == kNone) continue;
      planned.place = places[s.pin];
      planned.link = cluster_.pins[s.pin].link;
      if (is_frame(s.lower) && planned.link == kNone) planned.gate = cluster_.pins[s.pin].end;
    }
  }
  return plan;
}

std::vector<ClusterPlan> plan_clusters(const Problem& problem) {
  const Clusters split = split_into_clusters(problem);
  Layout unused;
  SharedState shared{problem,
                     unused,
                     std::vector<Index>(split.point_count),
                     {},
                     std::vector<Index>(problem.boxes.size())};
  for (const Index link : split.self_links) ++shared.self_links[problem.links[link].target];

  std::vector<Index> items_of_gates(split.point_count);
  ClusterOrderer orderer;
  std::vector<ClusterPlan> plans;
  plans.reserve(split.clusters.size());
  for (const Cluster& cluster : split.clusters)
    plans.push_back(ClusterLayout(cluster, orderer.order(cluster, shared.gate_places), shared)
                        .plan(items_of_gates));
  const auto resolve = [&](Index& gate) {
    if (gate != kNone) gate = items_of_gates[gate];
  };
  for (ClusterPlan& plan : plans) {
    for (ClusterPlan::Wire& wire : plan.wires) resolve(wire.gate);
    for (ClusterPlan::Segment& segment : plan.segments) resolve(segment.gate);
  }
  return plans;
}

}  // namespace irlens::layout
