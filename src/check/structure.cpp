#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/tensor_values.h"

namespace irlens::checks {
namespace {

// Assertions return nothing, kernels that work in place end in `_` or take a state, a result with a
// role is a variable, and ExecuTorch resets a loop's counter for the next run.
bool may_have_effects(const Model& model, const Node& node) {
  const auto is_state = [&](const Operand& operand) {
    const NodeId producer =
        operand.value == ValueId::none ? NodeId::none : model[operand.value].producer;
    return producer != NodeId::none && model[producer].is_implied && model[producer].op == "state";
  };
  const auto has_role = [&](ValueId id) {
    return id != ValueId::none &&
           find<std::string_view>(model[id].metadata, keys::kRole) != nullptr;
  };
  return std::ranges::any_of(node.outputs, has_role) || node.op == "executorch_prim::sub.Scalar" ||
         std::ranges::count(node.outputs, ValueId::none) == std::ssize(node.outputs) ||
         bare_op(node.op).ends_with('_') || std::ranges::any_of(node.inputs, is_state);
}

// HLO and TorchScript name every input, item and submodule, whether it is needed or not.
bool only_names_a_part(const Model& model, const Node& node) {
  return restates_input(model, node) || node.op == "get-tuple-element" ||
         node.op == "prim::GetAttr";
}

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
  for (const NodeId id : node_ids(model)) {
    if (!may_have_effects(model, model[id])) continue;
    for (NodeId at = id; at != NodeId::none; at = model[model[at].graph].parent) keep(at);
  }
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
    if (!is_live[row(id)] && !model[id].is_implied && !only_names_a_part(model, model[id]) &&
        (in_program[graph] || in_function[graph]))
      dead.push_back(id);
  }
  return dead;
}

// Most readers leave this until a weight is read.
void check_weight_sizes(Findings& findings, const Model& model) {
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const Value& value : model.values()) {
    if (value.tensor == TensorId::none || !in_view[row(value.graph)]) continue;
    const Tensor& tensor = model[value.tensor];
    const TensorData& data = Storage::data(model, value.tensor);
    if (!data.missing.empty() || data.decode != nullptr || data.view != nullptr ||
        tensor.sparse_values != TensorId::none)
      continue;
    const std::string fault =
        size_mismatch(tensor.type, data.source != nullptr ? data.size : data.resident.size());
    if (fault.empty()) continue;
    const std::string name = in_quotes(shortened(value.name, 100));
    const auto is_told = [&](const Diagnostic& told) {
      return told.message.find(name) != std::string::npos;
    };
    if (std::ranges::none_of(model.diagnostics(), is_told))
      findings.push_back(
          {Outcome::failed, "structure", "weights", concat("weight ", name, ": ", fault)});
  }
}

}  // namespace

void check_structure(Findings& findings, const Model& model) {
  const std::size_t before = findings.size();
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::note) continue;
    findings.push_back({Outcome::failed, "structure", "fault", printable(diagnostic.message)});
    if (diagnostic.node != NodeId::none) findings.back().nodes = {diagnostic.node};
  }
  check_weight_sizes(findings, model);
  if (const std::vector<NodeId> dead = dead_nodes(model); !dead.empty()) {
    std::vector<std::string> names(dead.size());
    for (std::size_t i = 0; i < std::min<std::size_t>(dead.size(), 4); ++i)
      names[i] = describe(model, dead[i]);
    findings.push_back({.outcome = Outcome::failed,
                        .check = "structure",
                        .subject = "dead nodes",
                        .message = concat(counted(dead.size(), "dead node"),
                                          " that no output needs: ", join_some(names, 3)),
                        .actual = dead.size(),
                        .nodes = dead});
  }
  if (findings.size() == before) {
    findings.push_back({.check = "structure",
                        .message = "no dangling input, cycle, duplicate, dead node or bad weight"});
  }
}

}  // namespace irlens::checks
