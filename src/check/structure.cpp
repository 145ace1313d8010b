#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "check/checks.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/structure_faults.h"
#include "model/tensor_values.h"

namespace irlens::checks {
namespace {

void check_order(Findings& findings, const Model& model) {
  if (!traits_of(model).runs_in_file_order) return;
  const std::vector<bool> in_view = graphs_in_view(model);
  std::vector<NodeId> early;
  std::string message;
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (!in_view[row(node.graph)] || node.is_implied) continue;
    for_each_input(node, [&](ValueId value) {
      NodeId source = model[value].producer;
      // An implied node such as `getitem` has no position in the file, so its own producer counts.
      if (source != NodeId::none && model[source].is_implied && !model[source].inputs.empty() &&
          model[source].inputs[0].value != ValueId::none)
        source = model[model[source].inputs[0].value].producer;
      if (source == NodeId::none || model[source].is_implied || model[source].graph != node.graph ||
          model[source].index <= node.index || (!early.empty() && early.back() == id))
        return;
      if (early.empty()) {
        message = concat(describe(model, id), " uses ", quoted_name(model[value]), " before ",
                         describe(model, source), " defines it");
      }
      early.push_back(id);
    });
  }
  if (early.empty()) return;
  // No order can fix a cycle, and cycles are reported separately.
  bool has_cycle = false;
  dependency_order(model, [&](std::span<const std::uint32_t>) { has_cycle = true; });
  if (!has_cycle) findings.push_back(structure_fault("order", message, early, "come too early"));
}

// Most readers compare a weight's size with its type only when the weight is read.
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
    const std::string name = quoted_name(value);
    const auto is_reported = [&](const Diagnostic& diagnostic) {
      return diagnostic.message.find(name) != std::string::npos;
    };
    if (std::ranges::none_of(model.diagnostics(), is_reported))
      findings.push_back(
          {Outcome::failed, "structure", "weights", concat("weight ", name, ": ", fault)});
  }
}

}  // namespace

void check_faults(Findings& findings, const Model& model) {
  const std::size_t before = findings.size();
  const auto add = [&](const Diagnostic& diagnostic) {
    findings.push_back({Outcome::failed, "structure", "fault", printable(diagnostic.message)});
    if (diagnostic.node != NodeId::none) findings.back().nodes = {diagnostic.node};
  };
  for (const Diagnostic& diagnostic : model.diagnostics()) {
    if (diagnostic.kind == Diagnostic::Kind::fault) add(diagnostic);
  }
  // A snapshot stores its diagnostics and is not checked on loading. One that a script wrote may
  // have faults that it does not list.
  if (findings.size() == before && Storage::original(model) == nullptr) {
    const std::vector<bool> in_view = graphs_in_view(model);
    for (const Diagnostic& fault : structure_faults(model)) {
      if (fault.kind == Diagnostic::Kind::fault &&
          (fault.node == NodeId::none || in_view[row(model[fault.node].graph)]))
        add(fault);
    }
  }
  check_order(findings, model);
  check_weight_sizes(findings, model);
  check_required_operands(findings, model);
  check_shadowing(findings, model);
}

void check_dead_nodes(Findings& findings, const Model& model) {
  constexpr std::size_t kNodesListed = 3;
  const std::vector<NodeId> dead = dead_nodes(model);
  if (dead.empty()) return;
  std::vector<std::string> names(dead.size());
  for (std::size_t i = 0; i < std::min(dead.size(), kNodesListed + 1); ++i)
    names[i] = describe(model, dead[i]);
  findings.push_back({.outcome = Outcome::failed,
                      .check = "structure",
                      .subject = "dead nodes",
                      .message = concat(counted(dead.size(), "dead node"),
                                        " that no output needs: ", join_some(names, kNodesListed)),
                      .actual = dead.size(),
                      .nodes = dead});
}

}  // namespace irlens::checks
