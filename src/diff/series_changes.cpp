#include "diff/series_changes.h"

#include <algorithm>
#include <cmath>

#include "analysis/cost/ranking.h"
#include "analysis/cost/series_table.h"
#include "base/disjoint_sets.h"

namespace irlens::diffing {
namespace {

// A node that the series does not apply to adds nothing, so it counts as 0 for the ranking.
double size_of_change(const NodeFigures& entry) {
  if (entry.is_unknown()) return -1;
  const double size =
      std::abs(entry.figures[0].number.value_or(0) - entry.figures[1].number.value_or(0));
  return std::isnan(size) ? HUGE_VAL : size;
}

// A delegate call whose payload was matched is in no pair, but a profile times it. Each is set
// against all that its operators are in the other model.
std::vector<std::array<std::vector<NodeId>, 2>> timed_units(const Diff& diff,
                                                            const Diff::SeriesPair& series) {
  const std::array models{diff.a, diff.b};
  const std::size_t first_of_b = diff.a->nodes().size();
  DisjointSets sets(first_of_b + diff.b->nodes().size());
  std::vector<std::uint32_t> used;
  const auto unit_of = [&](int side, NodeId id) {
    const Model& model = *models[side];
    const NodeId call = model[model[id].graph].role == Graph::Role::payload
                            ? model[model[id].graph].parent
                            : NodeId::none;
    const bool is_timed_whole = call != NodeId::none && (*series.sides[side])[id].is_empty() &&
                                (*series.sides[side])[call].number > 0;
    return used.emplace_back(
        static_cast<std::uint32_t>((side == 0 ? 0 : first_of_b) + row(is_timed_whole ? call : id)));
  };
  for (const GraphDiff& graph : diff.graphs) {
    for (const Pair& pair : graph.pairs) {
      const std::uint32_t first = unit_of(0, pair.a[0]);
      for (const int side : {0, 1}) {
        for (const NodeId id : side == 0 ? pair.a : pair.b) sets.unite(first, unit_of(side, id));
      }
    }
    for (const NodeId id : graph.removed) unit_of(0, id);
    for (const NodeId id : graph.added) unit_of(1, id);
  }
  std::vector<std::array<std::vector<NodeId>, 2>> units;
  std::vector<std::size_t> places(first_of_b + diff.b->nodes().size(), SIZE_MAX);
  std::vector<bool> is_listed(places.size());
  for (const std::uint32_t number : used) {
    if (is_listed[number]) continue;
    is_listed[number] = true;
    std::size_t& place = places[sets.find(number)];
    if (place == SIZE_MAX) {
      place = units.size();
      units.emplace_back();
    }
    units[place][number < first_of_b ? 0 : 1].push_back(
        static_cast<NodeId>(number < first_of_b ? number : number - first_of_b));
  }
  return units;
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
  for (const auto& [a, b] : timed_units(diff, series)) add(a, b);
  std::ranges::stable_sort(change.nodes, std::greater(), size_of_change);
  return change;
}

}  // namespace irlens::diffing
