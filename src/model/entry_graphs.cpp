#include "model/entry_graphs.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/reachable_graphs.h"

namespace irlens {

std::vector<GraphId> find_entry_graphs(const Model& model) {
  std::vector<GraphId> entries;
  for (const GraphId id : graph_ids(model)) {
    if (model[id].role == Graph::Role::entry) entries.push_back(id);
  }
  if (entries.empty()) fail("the model has no graph; export it again");
  return entries;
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
