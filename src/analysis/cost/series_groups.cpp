#include "analysis/cost/series_groups.h"

#include <algorithm>
#include <map>

#include "analysis/cost/ranking.h"
#include "analysis/structure/effective_scopes.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens {

SeriesGroups::SeriesGroups(const Model& model, const Series& series)
    : modules(model.scopes().size()) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const std::vector<ScopeId> scopes = effective_scopes(model);
  std::map<std::string, Operator> by_name;
  std::map<std::string, Operator> by_line;
  for (const NodeId id : node_ids(model)) {
    const Figure& figure = series[id];
    if (figure.is_empty() || !in_view[row(model[id].graph)]) continue;
    Operator& group = by_name[shown_op(model[id])];
    ++group.nodes;
    group.figure.add(figure, series.fold);
    if (!series.method.empty()) {
      const Frame* frame = source_frame(model, model[id]);
      Operator& line = by_line[frame == nullptr ? "(no line)" : file_and_line(*frame)];
      ++line.nodes;
      line.figure.add(figure, series.fold);
    }
    if (scopes[row(id)] == ScopeId::root) no_module.add(figure, series.fold);
    for (ScopeId scope = scopes[row(id)]; scope != ScopeId::none; scope = model[scope].parent) {
      modules[row(scope)].figure.add(figure, series.fold);
      if (is_guessed(model, scopes, id)) ++modules[row(scope)].guessed_nodes;
    }
  }
  const auto ranked = [&](const std::map<std::string, Operator>& groups) {
    std::vector<Operator> all;
    all.reserve(groups.size());
    for (const auto& [name, group] : groups) all.push_back({name, group.nodes, group.figure});
    std::ranges::stable_sort(all, [&](const Operator& a, const Operator& b) {
      return ranks_before(a.figure, b.figure, series.fold);
    });
    return all;
  };
  operators = ranked(by_name);
  if (by_line.size() > by_line.count("(no line)")) lines = ranked(by_line);
}

}  // namespace irlens
