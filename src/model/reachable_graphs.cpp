#include "model/reachable_graphs.h"

namespace irlens {

std::vector<bool> reachable_graphs(const Model& model) {
  std::vector<bool> is_reached(model.graphs().size());
  std::vector<GraphId> pending;
  const auto reach = [&](GraphId id) {
    if (!is_reached[row(id)]) pending.push_back(id);
    is_reached[row(id)] = true;
  };
  for (const GraphId id : model.entry_graphs()) reach(id);
  while (!pending.empty()) {
    const Graph& graph = model[pending.back()];
    pending.pop_back();
    for (const NodeId node : graph.nodes) {
      for (const Subgraph& called : model[node].subgraphs) reach(called.graph);
    }
    // The default of a function's parameter may be a graph.
    for (const Attribute& parameter : graph.attributes) {
      if (const auto* fallback = parameter.value.as<GraphId>()) reach(*fallback);
    }
  }
  return is_reached;
}

}  // namespace irlens
