#include "model/dataflow.h"

#include "model/storage.h"

namespace irlens {

std::vector<NodeId> dependency_order(const Model& model, const CycleHandler& on_cycle) {
  const Buckets<std::uint32_t> producers(model.nodes().size(), [&](auto add) {
    for (const NodeId id : node_ids(model)) {
      for_each_producer(model, id, [&](NodeId p) { add(row(id), static_cast<std::uint32_t>(p)); });
    }
  });
  std::vector<NodeId> order;
  order.reserve(model.nodes().size());
  for (const auto id : topological_order(producers, on_cycle)) order.push_back(NodeId{id});
  return order;
}

std::vector<ValueId> constant_sources(const Model& model) {
  std::vector<ValueId> sources(model.values().size(), ValueId::none);
  std::vector<ValueId> pending;
  for (const ValueId id : value_ids(model)) {
    if (model[id].tensor == TensorId::none) continue;
    sources[row(id)] = id;
    pending.push_back(id);
    while (!pending.empty()) {
      const ValueId value = pending.back();
      pending.pop_back();
      for (const NodeId user : model.users(value)) {
        const Node& node = model[user];
        if (node.kind != Node::Kind::alias || node.outputs.size() != 1) continue;
        const ValueId renamed = node.outputs[0];
        if (renamed == ValueId::none || sources[row(renamed)] != ValueId::none) continue;
        sources[row(renamed)] = id;
        pending.push_back(renamed);
      }
    }
  }
  return sources;
}

bool restates_input(const Model& model, const Node& node) {
  if (node.kind != Node::Kind::alias || node.inputs.size() != 1 || node.outputs.size() != 1)
    return false;
  const ValueId input = node.inputs[0].value;
  return input != ValueId::none && node.outputs[0] != ValueId::none &&
         model[input].kind == Value::Kind::input && model[input].graph == node.graph &&
         model.users(input).size() == 1 && model[input].name == model[node.outputs[0]].name;
}

std::vector<bool> graph_outputs(const Model& model) {
  std::vector<bool> is_output(model.values().size());
  for (const Graph& graph : model.graphs()) {
    for (const Port& port : graph.outputs) is_output[row(port.value)] = true;
  }
  return is_output;
}

const Type& stated_type(const Model& model, ValueId id) {
  static constexpr Type kNotStated;
  const Value& value = model[id];
  if (!value.type_inferred || value.tensor != TensorId::none) return value.type;
  const auto& replaced = Storage::of(model).stated_types;
  const auto found = replaced.find(id);
  return found != replaced.end() ? found->second : kNotStated;
}

std::vector<Port> ports_of(const Model& model, GraphId graph, bool inputs) {
  std::vector<Port> ports;
  for (const Port& port : inputs ? model[graph].inputs : model[graph].outputs) {
    if (inputs && model[port.value].kind == Value::Kind::weight) continue;
    ports.push_back({port.value, type_of(model, port)});
  }
  return ports;
}

ScopeId common_scope(const Model& model, ScopeId a, ScopeId b) {
  while (a != b) {
    ScopeId& deeper = model[a].depth > model[b].depth ? a : b;
    deeper = model[deeper].parent;
  }
  return a;
}

}  // namespace irlens
