#include "analysis/cost/ranking.h"

#include <algorithm>
#include <cmath>

#include "base/format.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens {
namespace {

template <class Visit>
void for_each_with_figure(const Model& model, const Series& series, const Selection& selection,
                          Visit visit) {
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    if (!series[id].is_empty() && in_view[row(model[id].graph)] && selection.contains(id))
      visit(id);
  }
}

// Greater for what comes earlier in a ranking.
std::pair<bool, double> rank_key(const Figure& figure, Fold fold) {
  if (!figure.number) return {false, -HUGE_VAL};
  if (std::isnan(*figure.number)) return {true, 0};
  return {false, fold == Fold::min ? -*figure.number : *figure.number};
}

}  // namespace

Figure total(const Model& model, const Series& series, const Selection& selection) {
  Figure result;
  for_each_with_figure(model, series, selection,
                       [&](NodeId id) { result.add(series[id], series.fold); });
  if (!selection.is_everything()) return result;
  for (const Series::Unassigned& part : series.unassigned) result.add(part.figure, series.fold);
  return result;
}

std::vector<NodeId> ranked_nodes(const Model& model, const Series& series,
                                 const Selection& selection) {
  std::vector<NodeId> nodes;
  for_each_with_figure(model, series, selection, [&](NodeId id) {
    if (series[id].number) nodes.push_back(id);
  });
  std::ranges::stable_sort(
      nodes, [&](NodeId a, NodeId b) { return ranks_before(series[a], series[b], series.fold); });
  return nodes;
}

std::vector<NodeId> unknown_nodes(const Model& model, const Series& series) {
  std::vector<NodeId> nodes;
  for_each_with_figure(model, series, {}, [&](NodeId id) {
    if (!series[id].number) nodes.push_back(id);
  });
  return nodes;
}

bool ranks_before(const Figure& a, const Figure& b, Fold fold) {
  return rank_key(a, fold) > rank_key(b, fold);
}

bool has_shares(const Series& series) {
  return series.fold == Fold::sum && std::ranges::all_of(series.nodes, [](const Figure& figure) {
           return !figure.number || (*figure.number >= 0 && std::isfinite(*figure.number));
         });
}

std::string share_text(double part, double whole) {
  return formatted("{:.1f}%", whole > 0 ? 100 * part / whole : 0);
}

}  // namespace irlens
