#include "model/entry_graphs.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/reachable_graphs.h"

namespace irlens {

std::vector<GraphId> find_entry_graphs(const Model& model, std::string_view choice) {
  constexpr std::size_t kNamesListed = 8;
  constexpr std::size_t kNameLimit = 60;
  std::vector<GraphId> entries;
  std::vector<GraphId> named;
  std::vector<GraphId> nested;
  for (const GraphId id : graph_ids(model)) {
    if (model[id].parent != NodeId::none && model[id].name == choice) nested.push_back(id);
    if (model[id].role != Graph::Role::entry) continue;
    entries.push_back(id);
    if (model[id].name == choice) named.push_back(id);
  }
  if (entries.empty()) fail("the model has no graph; export it again");
  if (choice.empty()) return entries;
  if (named.size() == 1) return named;
  if (const auto position = parse_number<std::size_t>(choice);
      position && *position < entries.size()) {
    return {entries[*position]};
  }
  if (!named.empty()) {
    fail("{} graphs are named {}; give the position that `irlens show` lists", named.size(),
         in_quotes(choice));
  }
  if (nested.size() == 1) return nested;
  if (!nested.empty()) {
    fail("{} nested graphs are named {}; select the node that holds one with --node", nested.size(),
         in_quotes(choice));
  }
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const GraphId id : entries)
    names.push_back(in_quotes(shortened(model[id].name, kNameLimit)));
  fail("there is no graph {}; the file has {}", in_quotes(choice), join_some(names, kNamesListed));
}

void require_self_contained(const Model& model, std::string_view choice) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const auto require = [&](ValueId id) {
    if (in_view[row(model[id].graph)]) return;
    fail("the graph {} reads {} from outside; select the node that holds it with --node",
         in_quotes(choice), in_quotes(model[id].name));
  };
  for (const GraphId id : graph_ids(model)) {
    if (!in_view[row(id)]) continue;
    for (const NodeId node : model[id].nodes) for_each_input(model[node], require);
    for (const Port& port : model[id].outputs) require(port.value);
  }
}

bool is_shared_body(const Graph& graph) {
  return graph.role == Graph::Role::function &&
         find<bool>(graph.metadata, keys::kSharedBody) != nullptr;
}

std::vector<bool> graphs_in_view(const Model& model) {
  std::vector<bool> in_view(model.graphs().size());
  for (const GraphId id : model.entry_graphs()) in_view[row(id)] = true;
  if (std::ranges::any_of(model.graphs(), is_shared_body)) in_view = reachable_graphs(model);
  for (const GraphId id : graph_ids(model)) {
    const Graph& graph = model[id];
    if (graph.role == Graph::Role::function && !is_shared_body(graph)) in_view[row(id)] = true;
    if (graph.parent != NodeId::none) in_view[row(id)] = in_view[row(model[graph.parent].graph)];
  }
  return in_view;
}

std::vector<bool> graphs_under(const Model& model, Graph::Role outermost) {
  std::vector<bool> is_counted = graphs_in_view(model);
  for (const GraphId id : graph_ids(model)) {
    const Graph& graph = model[id];
    const Graph::Role role = is_shared_body(graph) ? Graph::Role::entry : graph.role;
    is_counted[row(id)] = is_control_flow(graph) ? is_counted[row(model[graph.parent].graph)]
                                                 : is_counted[row(id)] && role == outermost;
  }
  return is_counted;
}

}  // namespace irlens
