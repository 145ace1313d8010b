#include "model/entry_graphs.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"

namespace irlens {

std::vector<GraphId> find_entry_graphs(const Model& model, std::string_view choice) {
  constexpr std::size_t kNamesListed = 8;
  constexpr std::size_t kNameLimit = 60;
  std::vector<GraphId> entries;
  std::vector<GraphId> named;
  for (const GraphId id : graph_ids(model)) {
    if (model[id].role != Graph::Role::entry) continue;
    entries.push_back(id);
    if (model[id].name == choice) named.push_back(id);
  }
  if (entries.empty()) fail("the model has no graph; export it again");
  if (choice.empty()) return entries;
  if (named.size() == 1) return named;
  if (const auto place = parse_number<std::size_t>(choice); place && *place < entries.size()) {
    return {entries[*place]};
  }
  if (!named.empty()) {
    fail("{} graphs are named {}; give the position that `irlens show` lists", named.size(),
         in_quotes(choice));
  }
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const GraphId id : entries)
    names.push_back(in_quotes(shortened(model[id].name, kNameLimit)));
  fail("there is no graph {}; the file has {}", in_quotes(choice), join_some(names, kNamesListed));
}

std::vector<bool> graphs_in_view(const Model& model) {
  std::vector<bool> in_view(model.graphs().size());
  for (const GraphId id : model.entry_graphs()) in_view[row(id)] = true;
  for (const GraphId id : graph_ids(model)) {
    const Graph& graph = model[id];
    if (graph.role == Graph::Role::function) in_view[row(id)] = true;
    if (graph.parent != NodeId::none) in_view[row(id)] = in_view[row(model[graph.parent].graph)];
  }
  return in_view;
}

}  // namespace irlens
