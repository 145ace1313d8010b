// Follows a route's points back to its source, skipping vertical runs by path compression.

#include <algorithm>

#include "layout/layout.h"

namespace irlens::layout {

RouteTracer::RouteTracer(const Layout& layout)
    : layout_(layout), run_start_(layout.points.size(), kNone) {
  const auto& points = layout.points;
  const auto continues_run = [&](Index p) {
    return points[p].previous != kNone && points[points[p].previous].at.x == points[p].at.x;
  };
  std::vector<Index> run;
  for (Index first = 0; first < points.size(); ++first) {
    Index p = first;
    for (; run_start_[p] == kNone && continues_run(p); p = points[p].previous) run.push_back(p);
    if (run_start_[p] == kNone) run_start_[p] = p;
    for (const Index on_run : run) run_start_[on_run] = run_start_[p];
    run.clear();
  }
}

const std::vector<Position>& RouteTracer::corners(const Route& route) {
  corners_.clear();
  for (Index p = route.end; p != kNone;) {
    corners_.push_back(layout_.points[p].at);
    p = run_start_[p] != p ? run_start_[p] : layout_.points[p].previous;
  }
  if (!route.reversed) std::ranges::reverse(corners_);
  return corners_;
}

}  // namespace irlens::layout
