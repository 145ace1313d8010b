#include "analysis/delegation/delegation.h"

#include <algorithm>
#include <set>

#include "base/arithmetic.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/source_lines.h"

namespace irlens {
namespace {

void add_if_known(std::optional<std::uint64_t>& sum, std::optional<std::uint64_t> more) {
  if (sum && more) {
    add_saturating(*sum, *more);
  } else {
    sum.reset();
  }
}

// A .pte stores an upper bound for each dynamic size, which the reader writes as `<=128`.
std::optional<std::uint64_t> max_byte_size(Type type) {
  std::vector<Dim> dims(type.dims.begin(), type.dims.end());
  for (Dim& dim : dims) {
    if (!dim.symbol.starts_with("<=")) continue;
    if (const auto bound = parse_number<std::int64_t>(dim.symbol.substr(2))) dim = Dim::of(*bound);
  }
  type.dims = dims;
  return type.byte_size();
}

Delegation::Crossing crossing_of(const Model& model, std::set<ValueId> values) {
  values.erase(ValueId::none);
  Delegation::Crossing crossing;
  for (const ValueId id : values)
    crossing.add({1, model[id].type.byte_size(), max_byte_size(model[id].type)});
  return crossing;
}

class DelegationCounter {
 public:
  DelegationCounter(const Model& model, const Selection& selection, Delegation& found)
      : model_(model), operators_(model), selection_(selection), found_(found) {}

  void add_program(GraphId graph);

 private:
  void add_node(OperatorUses& uses, NodeId id);
  void add_inside(OperatorUses& uses, GraphId graph);
  void add_call(NodeId id);

  const Model& model_;
  const Operators operators_;
  const Selection& selection_;
  Delegation& found_;
};

void DelegationCounter::add_node(OperatorUses& uses, NodeId id) {
  uses.add(model_, id, !runs_a_kernel(operators_, model_[id]));
}

void DelegationCounter::add_inside(OperatorUses& uses, GraphId graph) {
  for (const NodeId id : model_[graph].nodes) {
    add_node(uses, id);
    for (const Subgraph& subgraph : model_[id].subgraphs) {
      if (is_control_flow(model_[subgraph.graph])) add_inside(uses, subgraph.graph);
    }
  }
}

void DelegationCounter::add_call(NodeId id) {
  const Node& node = model_[id];
  const std::uint64_t delegated = found_.delegated.count();
  const std::uint64_t payload = found_.payload.count();
  bool has_source = false;
  bool has_payload = false;
  for (const Subgraph& subgraph : node.subgraphs) {
    const bool is_source = subgraph.name == keys::kAbsorbed;
    (is_source ? has_source : has_payload) = true;
    add_inside(is_source ? found_.delegated : found_.payload, subgraph.graph);
  }
  // If the payload can be read, an ETRecord adds no subgraph, but only a list of the source
  // operators.
  has_source = has_source || found_.delegated.add_edge_origins(model_, id);

  std::set<ValueId> operands;
  for (const Operand& operand : node.inputs) {
    const auto* role = operand.value == ValueId::none
                           ? nullptr
                           : find<std::string_view>(model_[operand.value].metadata, keys::kRole);
    if (role == nullptr || *role != keys::kPayloadRole) operands.insert(operand.value);
  }
  const Delegation::Call call{
      {.calls = 1,
       .operators = has_source ? std::optional(found_.delegated.count() - delegated) : std::nullopt,
       .payload_operators =
           has_payload ? std::optional(found_.payload.count() - payload) : std::nullopt,
       .inputs = crossing_of(model_, std::move(operands)),
       .outputs = crossing_of(model_, {node.outputs.begin(), node.outputs.end()})},
      id,
      node.placement != nullptr ? node.placement->backend : node.op};
  found_.calls.push_back(call);
  found_.backends[call.backend].add(call);
  found_.total.add(call);
}

void DelegationCounter::add_program(GraphId graph) {
  for (const NodeId id : model_[graph].nodes) {
    const Node& node = model_[id];
    if (node.kind == Node::Kind::delegate_call) {
      if (selection_.contains(id)) add_call(id);
      continue;
    }
    // An embedded IR may place nodes one by one.
    const bool is_placed = node.placement != nullptr && !node.placement->backend.empty();
    if (selection_.contains(id)) {
      add_node(is_placed ? found_.delegated : found_.fallback, id);
      if (is_placed) {
        found_.backends[node.placement->backend].add({.operators = 1});
        found_.total.add({.operators = 1});
      }
    }
    for (const Subgraph& subgraph : node.subgraphs) {
      if (is_control_flow(model_[subgraph.graph])) add_program(subgraph.graph);
    }
  }
}

}  // namespace

void Delegation::Crossing::add(const Crossing& other) {
  tensors += other.tensors;
  add_if_known(bytes, other.bytes);
  add_if_known(max_bytes, other.max_bytes);
}

void Delegation::Partitions::add(const Partitions& other) {
  calls += other.calls;
  add_if_known(operators, other.operators);
  add_if_known(payload_operators, other.payload_operators);
  inputs.add(other.inputs);
  outputs.add(other.outputs);
}

Delegation::Delegation(const Model& model, const Selection& selection) {
  DelegationCounter counter(model, selection, *this);
  for (const GraphId id : model.entry_graphs()) counter.add_program(id);
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const GraphId id : graph_ids(model)) {
    if (in_view[row(id)] && model[id].role == Graph::Role::function) counter.add_program(id);
  }
}

bool is_partitioned(const Model& model) {
  const std::vector<bool> in_view = graphs_in_view(model);
  return std::ranges::any_of(model.nodes(), [&](const Node& node) {
    if (!in_view[row(node.graph)]) return false;
    return node.kind == Node::Kind::delegate_call ||
           (node.placement != nullptr && !node.placement->backend.empty()) ||
           find<Map>(node.metadata, keys::kNotDelegated) != nullptr;
  });
}

bool runs_a_kernel(const Operators& operators, const Node& node) {
  const bool is_branch_or_loop = node.op.starts_with("higher_order.") && !node.subgraphs.empty() &&
                                 operators.kind(node) == OperatorKind::control_flow;
  const bool was_optimized_away = find<std::monostate>(node.metadata, keys::kProvider) != nullptr;
  return !node.is_implied && !was_optimized_away && node.kind != Node::Kind::constant &&
         !is_branch_or_loop && node.op != "getitem";
}

std::string rejection_reason(const Node& node) {
  const Map* reasons = find<Map>(node.metadata, keys::kNotDelegated);
  if (reasons == nullptr) return {};
  std::string text;
  append_joined(text, reasons->entries, "; ", [&](const Attribute& entry) {
    if (reasons->entries.size() > 1) append(text, entry.name, ": ");
    if (const auto* reason = entry.value.as<std::string_view>()) text += *reason;
  });
  return text;
}

std::string_view module_of(const Model& model, const Node& node) {
  const Node* at = &node;
  while (at->scope == ScopeId::none && model[at->graph].parent != NodeId::none)
    at = &model[model[at->graph].parent];
  return at->scope == ScopeId::none ? "" : model[at->scope].path;
}

std::string location_text(const Model& model, const Node& node) {
  std::string text = rejection_reason(node);
  if (!text.empty()) text.insert(0, "not delegated: ");
  if (const std::string_view module = module_of(model, node); !module.empty())
    append(text, text.empty() ? "in " : ", in ", module);
  if (const Frame* frame = source_frame(model, node))
    append(text, text.empty() ? "from " : ", from ", file_and_line(*frame));
  return printable(text);
}

}  // namespace irlens
