#include "diff/series_changes.h"

#include <algorithm>
#include <cmath>

#include "analysis/cost/ranking.h"
#include "analysis/cost/series_table.h"

namespace irlens::diffing {
namespace {

// A node that the series does not apply to adds nothing, so it counts as 0 for the ranking.
double size_of_change(const NodeFigures& entry) {
  if (entry.is_unknown()) return -1;
  const double size =
      std::abs(entry.figures[0].number.value_or(0) - entry.figures[1].number.value_or(0));
  return std::isnan(size) ? HUGE_VAL : size;
}

}  // namespace

std::vector<std::shared_ptr<const Diff::SeriesPair>> series_to_compare(const Model& a,
                                                                       const Model& b,
                                                                       const DiffOptions& options) {
  std::vector<std::shared_ptr<Diff::SeriesPair>> pairs;
  for (const int side : {0, 1}) {
    SeriesTable table(side == 0 ? a : b);
    for (const Series* series : table.measured_and(options.series)) {
      auto pair = std::ranges::find_if(
          pairs, [&](const auto& known) { return known->either().name == series->name; });
      if (pair == pairs.end()) pair = pairs.insert(pair, std::make_shared<Diff::SeriesPair>());
      (*pair)->sides[side] = std::make_unique<const Series>(*series);
    }
  }
  return {pairs.begin(), pairs.end()};
}

SeriesChange series_change(const Diff& diff, const Diff::SeriesPair& series) {
  const Series& first = *series.sides[0];
  const Series& second = *series.sides[1];
  SeriesChange change{{total(*diff.a, first), total(*diff.b, second)}};
  const auto add = [&](const std::vector<NodeId>& a, const std::vector<NodeId>& b) {
    NodeFigures entry{{}, {first.fold_over(a), second.fold_over(b)}};
    if (size_of_change(entry) == 0) return;
    entry.nodes = {a, b};
    change.nodes.push_back(std::move(entry));
  };
  for (const GraphDiff& graph : diff.graphs) {
    for (const Pair& pair : graph.pairs) add(pair.a, pair.b);
    for (const NodeId id : graph.removed) add({id}, {});
    for (const NodeId id : graph.added) add({}, {id});
  }
  std::ranges::stable_sort(change.nodes, std::greater(), size_of_change);
  return change;
}

}  // namespace irlens::diffing
