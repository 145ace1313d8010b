// Runs the steps that layout.h lists, and routes self-loops.

#include "layout/layout.h"

#include <algorithm>
#include <ranges>

#include "layout/cluster.h"
#include "layout/cluster_layout.h"
#include "layout/list.h"
#include "layout/ranking.h"

namespace irlens::layout {
namespace {

// Each self-loop is this much taller, above and below, than the one inside it.
constexpr int kLoopRise = 4;

// A box's self-loops nest on its right side.
void route_self_links(const std::vector<Index>& links, SharedState& shared) {
  Layout& layout = shared.layout;
  for (const Index link : links) {
    const Index box = shared.problem.links[link].target;
    const Rect& rect = layout.boxes[box];
    const int ring = static_cast<int>(shared.self_links[box]--);
    const int side = rect.x + rect.width;
    const int outer = side + ring * kLoopSpacing;
    const int middle = rect.y + rect.height / 2;
    const int rise = ring * kLoopRise;
    Index previous = kNone;
    for (const Position corner : {Position{side, middle + rise}, Position{outer, middle + rise},
                                  Position{outer, middle - rise}, Position{side, middle - rise}}) {
      layout.points.push_back({corner, previous});
      previous = static_cast<Index>(layout.points.size() - 1);
    }
    layout.routes[link] = {previous, false};
  }
}

}  // namespace

Layout arrange(const Problem& problem) {
  if (auto list = arrange_as_list(problem)) return std::move(*list);
  Clusters split = split_into_clusters(problem);
  Layout layout{.points = std::vector<Point>(split.point_count), .routes = std::move(split.routes)};
  layout.labels.resize(problem.nets.size());
  layout.boxes.reserve(problem.boxes.size());
  for (const Box& box : problem.boxes) layout.boxes.push_back({0, 0, box.width, box.height});

  SharedState shared{problem, layout, std::vector<Index>(split.point_count),
                     std::vector<int>(split.point_count), std::vector<Index>(problem.boxes.size())};
  for (const Index link : split.self_links) {
    const Index box = problem.links[link].target;
    const int rings = static_cast<int>(++shared.self_links[box]);
    layout.boxes[box].height = std::max(layout.boxes[box].height, 2 * (rings + 1) * kLoopRise);
  }

  ClusterOrderer orderer;
  std::vector<ClusterLayout> parts;
  parts.reserve(split.clusters.size());
  for (const Cluster& cluster : split.clusters) {
    parts.emplace_back(cluster, orderer.order(cluster, shared.gate_places), shared);
  }
  for (ClusterLayout& part : std::views::reverse(parts)) part.measure();
  for (ClusterLayout& part : parts) part.emit();
  route_self_links(split.self_links, shared);
  return layout;
}

std::vector<Index> flat_ranks(Problem problem) {
  for (Box& box : problem.boxes) box = {};
  return assign_ranks(split_into_clusters(problem).clusters.front());
}

}  // namespace irlens::layout
