// Liveness by marking: a node is live if a graph output or a side effect depends on it.

#include <algorithm>

#include "check/checks.h"
#include "dialects/format_traits.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens::checks {
namespace {

// Side effects that show in the graph and not in the operator's table: a node without results, a
// result that has a role (it updates a variable), an operand that is a state, and the subtraction
// with which ExecuTorch resets a loop's counter for the next run.
bool has_structural_effects(const Model& model, const Node& node) {
  const auto is_state = [&](const Operand& operand) {
    const NodeId producer =
        operand.value == ValueId::none ? NodeId::none : model[operand.value].producer;
    return producer != NodeId::none && model[producer].is_implied && model[producer].op == "state";
  };
  const auto has_role = [&](ValueId id) {
    return id != ValueId::none &&
           find<std::string_view>(model[id].metadata, keys::kRole) != nullptr;
  };
  return std::ranges::any_of(node.outputs, has_role) ||
         (node.op == "executorch_prim::sub.Scalar" && traits_of(model).control_flow_is_jumps) ||
         std::ranges::count(node.outputs, ValueId::none) == std::ssize(node.outputs) ||
         std::ranges::any_of(node.inputs, is_state);
}

// HLO and TorchScript have a node for every input, tuple item and submodule, even an unused one.
bool is_accessor(const Model& model, const Node& node) {
  return node.is_implied || restates_input(model, node) || node.op == "get-tuple-element" ||
         node.op == "prim::GetAttr";
}

// The nodes that may have side effects, and the nodes whose subgraphs hold those.
std::vector<NodeId> nodes_with_effects(const Model& model) {
  const Operators operators(model);
  std::vector<std::vector<NodeId>> callers(model.graphs().size());
  std::vector<NodeId> found;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    for (const Subgraph& subgraph : node.subgraphs) callers[row(subgraph.graph)].push_back(id);
    const bool computes = node.kind != Node::Kind::constant && node.kind != Node::Kind::alias &&
                          !is_accessor(model, node);
    if (has_structural_effects(model, node) ||
        (computes && (operators.effects(node) != Effects::none || operators.is_random(node))))
      found.push_back(id);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::vector<NodeId> outer = std::exchange(callers[row(model[found[i]].graph)], {});
    found.insert(found.end(), outer.begin(), outer.end());
  }
  return found;
}

}  // namespace

std::vector<NodeId> dead_nodes(const Model& model) {
  std::vector<bool> is_live(model.nodes().size());
  std::vector<NodeId> pending;
  const auto keep = [&](NodeId id) {
    if (id == NodeId::none || is_live[row(id)]) return;
    is_live[row(id)] = true;
    pending.push_back(id);
  };
  for (const Graph& graph : model.graphs()) {
    for (const Port& port : graph.outputs) keep(model[port.value].producer);
  }
  std::ranges::for_each(nodes_with_effects(model), keep);
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    for_each_producer(model, id, keep);
  }
  const std::vector<bool> in_program = graphs_under(model, Graph::Role::entry);
  const std::vector<bool> in_function = graphs_under(model, Graph::Role::function);
  std::vector<NodeId> dead;
  for (const NodeId id : node_ids(model)) {
    const std::size_t graph = row(model[id].graph);
    if (!is_live[row(id)] && !is_accessor(model, model[id]) &&
        (in_program[graph] || in_function[graph]))
      dead.push_back(id);
  }
  return dead;
}

}  // namespace irlens::checks
