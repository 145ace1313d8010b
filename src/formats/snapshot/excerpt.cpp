#include "formats/snapshot/excerpt.h"

#include <algorithm>

#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens::snapshot_format {

Excerpt::Excerpt(const Model& model, const Selection& selection)
    : graphs(model.graphs().size()),
      nodes(model.nodes().size()),
      values(model.values().size()),
      tensors(model.tensors().size()),
      traces(model.traces().size()),
      model_(model) {
  const Graph& main = model[model.main_graph()];
  graphs.keep(model.main_graph());
  keep_referenced(Map{model.info().metadata});
  keep_referenced(Map{main.metadata});
  keep_referenced(Map{main.attributes});
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model)) {
    if (!selection.shows(id) || !in_view[row(model[id].graph)]) continue;
    keep_graph(model[id].graph);
    keep_node(id);
  }
  if (selection.is_everything()) {
    for (const GraphId id : graph_ids(model)) {
      if (in_view[row(id)]) keep_graph(id);
    }
    for (const ValueId id : value_ids(model)) {
      if (in_view[row(model[id].graph)]) keep_value(id);
    }
  }
  while (!pending_.empty()) {
    const Graph& graph = model[pending_.back()];
    pending_.pop_back();
    if (graph.parent != NodeId::none) {
      keep_graph(model[graph.parent].graph);
      keep_node(graph.parent);
    }
    for (const NodeId id : graph.nodes) keep_node(id);
    for (const Port& port : graph.inputs) keep_value(port.value);
    for (const Port& port : graph.outputs) keep_value(port.value);
    for (const ValueId id : graph.weights) keep_value(id);
    keep_referenced(Map{graph.attributes});
    keep_referenced(Map{graph.metadata});
  }
  graphs.renumber();
  nodes.renumber();
  values.renumber();
  tensors.renumber();
  traces.renumber();
  find_boundary();
}

void Excerpt::keep_graph(GraphId id) {
  if (graphs.keep(id)) pending_.push_back(id);
}

void Excerpt::keep_node(NodeId id) {
  if (!nodes.keep(id)) return;
  const Node& node = model_[id];
  traces.keep(node.trace);
  for_each_input(node, [&](ValueId value) { keep_value(value); });
  for (const ValueId output : node.outputs) keep_value(output);
  for (const Subgraph& subgraph : node.subgraphs) keep_graph(subgraph.graph);
  keep_referenced(Map{node.attributes});
  keep_referenced(Map{node.metadata});
}

void Excerpt::keep_value(ValueId id) {
  if (!values.keep(id)) return;
  keep_graph(model_[id].graph);
  keep_tensor(model_[id].tensor);
  keep_referenced(Map{model_[id].metadata});
}

void Excerpt::keep_tensor(TensorId id) {
  if (!tensors.keep(id)) return;
  tensors.keep(model_[id].sparse_values);
  tensors.keep(model_[id].sparse_indices);
}

void Excerpt::keep_referenced(const AttributeValue& value) {
  if (const auto* tensor = value.as<TensorId>()) keep_tensor(*tensor);
  if (const auto* graph = value.as<GraphId>()) keep_graph(*graph);
  if (const auto* list = value.as<List>()) {
    for (const AttributeValue& item : list->items) keep_referenced(item);
  }
  if (const auto* map = value.as<Map>()) {
    for (const Attribute& entry : map->entries) keep_referenced(entry.value);
  }
}

Value::Kind Excerpt::kind_of(ValueId id) const {
  const Value& value = model_[id];
  if (value.producer == NodeId::none || nodes.contains(value.producer)) return value.kind;
  return value.tensor != TensorId::none ? Value::Kind::weight : Value::Kind::input;
}

void Excerpt::find_boundary() {
  const Graph& main = model_[model_.main_graph()];
  const auto is_kept = [&](ValueId id) { return values.contains(id); };
  std::ranges::copy_if(main.inputs, std::back_inserter(main_inputs), is_kept, &Port::value);
  std::ranges::copy_if(main.weights, std::back_inserter(main_weights), is_kept);
  std::vector<bool> is_output(model_.values().size());
  for (const Port& port : main.outputs) {
    if (!is_kept(port.value) || kind_of(port.value) != model_[port.value].kind) continue;
    main_outputs.push_back(port);
    is_output[row(port.value)] = true;
  }
  for (const ValueId id : values.ids()) {
    const Value& value = model_[id];
    if (value.producer == NodeId::none || value.graph != model_.main_graph()) continue;
    if (kind_of(id) == Value::Kind::weight) {
      main_weights.push_back(id);
    } else if (kind_of(id) == Value::Kind::input) {
      main_inputs.push_back({id, value.type});
    } else if (!is_output[row(id)] && !std::ranges::all_of(model_.users(id), [&](NodeId n) {
                 return nodes.contains(n);
               })) {
      main_outputs.push_back({id, value.type});
    }
  }
}

}  // namespace irlens::snapshot_format
