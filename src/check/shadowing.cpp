#include <map>
#include <unordered_set>

#include "base/strings.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"

namespace irlens::checks {
namespace {

// The first value of each name in each graph.
using Definitions = std::map<std::pair<GraphId, std::string_view>, ValueId>;

// A subgraph sees the inputs and weights of the graphs around it, and the results of the nodes
// that come before its own.
bool shadows_outer_value(const Model& model, const Definitions& definitions, const Value& inner) {
  for (NodeId owner = model[inner.graph].parent; owner != NodeId::none;
       owner = model[model[owner].graph].parent) {
    const auto outer = definitions.find({model[owner].graph, inner.name});
    if (outer == definitions.end()) continue;
    const NodeId producer = model[outer->second].producer;
    if (producer == NodeId::none || model[producer].index < model[owner].index) return true;
  }
  return false;
}

}  // namespace

// As in ONNX's checker, a subgraph's own inputs and weights may repeat an outer name.
void check_shadowing(Findings& findings, const Model& model) {
  if (!traits_of(model).forbids_shadowing || model.graphs().size() == 1) return;
  const std::vector<bool> in_view = graphs_in_view(model);
  std::vector<ValueId> inner_results;
  std::unordered_set<std::string_view> inner_names;
  for (const ValueId id : value_ids(model)) {
    const Value& value = model[id];
    if (value.producer == NodeId::none || value.name.empty() || !in_view[row(value.graph)] ||
        model[value.graph].parent == NodeId::none)
      continue;
    inner_results.push_back(id);
    inner_names.insert(value.name);
  }
  std::vector<bool> has_subgraphs(model.graphs().size());
  for (const Graph& graph : model.graphs()) {
    if (graph.parent != NodeId::none) has_subgraphs[row(model[graph.parent].graph)] = true;
  }
  Definitions definitions;
  for (const ValueId id : value_ids(model)) {
    const Value& value = model[id];
    if (has_subgraphs[row(value.graph)] && value.kind != Value::Kind::undefined &&
        inner_names.contains(value.name))
      definitions.try_emplace({value.graph, value.name}, id);
  }

  std::vector<NodeId> nodes;
  std::string message;
  for (const ValueId id : inner_results) {
    const Value& value = model[id];
    if (!shadows_outer_value(model, definitions, value)) continue;
    if (nodes.empty()) {
      message = concat(describe(model, value.producer), " defines ", quoted_name(value),
                       ", which a graph around it has already defined");
    }
    if (nodes.empty() || nodes.back() != value.producer) nodes.push_back(value.producer);
  }
  if (!nodes.empty())
    findings.push_back(structure_fault("shadowing", message, nodes, "redefine an outer name"));
}

}  // namespace irlens::checks
