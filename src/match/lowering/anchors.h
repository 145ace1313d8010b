#pragma once

#include <array>
#include <vector>

#include "match/evidence.h"
#include "match/lowering/flat_graph.h"

namespace irlens::matching {

using FlatGraphs = std::array<FlatGraph, 2>;

/// The step of the other graph that a step is.
struct Anchor {
  Index partner = kNoIndex;
  Evidence found_by = Evidence::structure;
  bool is_guess = false;
  /// The partner was merged with this step's twin, or copied from it, and has that as its own.
  bool is_secondary = false;
};

/// By side and step.
using Anchors = std::array<std::vector<Anchor>, 2>;

/// Pairs the steps that both graphs have. `outputs` has pairs of indices into FlatGraph::outputs.
Anchors find_anchors(const FlatGraphs& graphs, const std::vector<std::array<Index, 2>>& outputs);

}  // namespace irlens::matching
