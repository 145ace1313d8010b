#include "analysis/weights/weight_owners.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "dialects/format_traits.h"
#include "dialects/subgraph_calls.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"
#include "model/storage.h"

namespace irlens {
namespace {

// A worklist analysis in two passes. The constructor marks every value that is derived from stored
// tensors alone. `claim_operands` then walks back from a node's operands to those tensors.
class WeightFlow {
 public:
  WeightFlow(const Model& model, const Operators& operators);

  /// Makes the node the owner of the unowned tensors behind its operands. With `computing`, nodes
  /// and operands that only forward a weight are skipped.
  void claim_operands(NodeId id, bool computing);
  std::vector<NodeId> owners() && { return std::move(owners_); }

 private:
  void pass_into(const Node& node, std::size_t which);
  const std::map<std::size_t, ValueId>& tuple_reads_of(ValueId input);
  bool forwards_weights(const Node& node) const;
  void mark(ValueId id);
  void follow(ValueId id);
  void claim(ValueId start, NodeId owner);

  const Model& model_;
  const Operators& operators_;
  std::vector<std::pair<ValueId, ValueId>> passes_;  // An outer value, and its name inside.
  std::set<std::pair<ValueId, ValueId>> passed_tuples_;
  std::map<ValueId, std::map<std::size_t, ValueId>> tuple_reads_;
  Buckets<ValueId> passed_as_;
  Buckets<ValueId> passed_from_;
  std::vector<bool> is_weight_;
  std::vector<bool> is_claimed_;
  std::vector<std::uint32_t> weight_operands_;  // By node: how many leading ones are weights.
  std::vector<bool> is_forwarding_;
  std::vector<ValueId> pending_;
  std::vector<NodeId> owners_;
};

WeightFlow::WeightFlow(const Model& model, const Operators& operators)
    : model_(model),
      operators_(operators),
      is_weight_(model.values().size()),
      is_claimed_(model.values().size()),
      weight_operands_(model.nodes().size()),
      is_forwarding_(model.nodes().size()),
      owners_(model.tensors().size(), NodeId::none) {
  for (const Node& node : model.nodes()) {
    for (std::size_t which = 0; which < node.subgraphs.size(); ++which) pass_into(node, which);
  }
  const std::size_t keys = passes_.empty() ? 0 : model.values().size();
  passed_as_ = {keys, [&](auto add) {
                  for (const auto& [outer, inner] : passes_) add(row(outer), inner);
                }};
  passed_from_ = {keys, [&](auto add) {
                    for (const auto& [outer, inner] : passes_) add(row(inner), outer);
                  }};
  for (const ValueId id : value_ids(model)) {
    if (model[id].tensor != TensorId::none) mark(id);
  }
  while (!pending_.empty()) {
    const ValueId id = pending_.back();
    pending_.pop_back();
    follow(id);
  }
}

// A function's work belongs to its call, and so do the weights that it is given.
void WeightFlow::pass_into(const Node& node, std::size_t which) {
  const Graph& graph = model_[node.subgraphs[which].graph];
  if (graph.role == Graph::Role::function && !is_shared_body(graph)) return;
  for (std::size_t i = 0; const ValueId outer : passed_operands(model_, node, which)) {
    const ValueId inner = graph.inputs[i++].value;
    if (outer == ValueId::none) continue;
    const NodeId producer = model_[outer].producer;
    if (producer == NodeId::none || model_[producer].op != "tuple") {
      passes_.emplace_back(outer, inner);
    } else if (passed_tuples_.emplace(outer, inner).second) {
      const auto items = model_[producer].inputs;
      for (const auto& [index, read] : tuple_reads_of(inner)) {
        if (index >= items.size()) break;
        if (items[index].value != ValueId::none) passes_.emplace_back(items[index].value, read);
      }
    }
  }
}

// HLO passes a tuple, whose items the body reads with `parameter` and `get-tuple-element`. This
// gives the first such read for each index, and links later reads to it.
const std::map<std::size_t, ValueId>& WeightFlow::tuple_reads_of(ValueId input) {
  const auto [entry, is_new] = tuple_reads_.try_emplace(input);
  std::map<std::size_t, ValueId>& reads = entry->second;
  if (!is_new) return reads;
  for (const NodeId parameter : model_.users(input)) {
    for_each_user(model_, parameter, [&](NodeId user) {
      const Node& read = model_[user];
      const auto* index = find<std::int64_t>(read.attributes, "index");
      if (read.op != "get-tuple-element" || index == nullptr || read.outputs.size() != 1 ||
          read.outputs[0] == ValueId::none)
        return;
      const auto [first, is_first] = reads.emplace(*index, read.outputs[0]);
      if (!is_first) passes_.emplace_back(first->second, read.outputs[0]);
    });
  }
  return reads;
}

bool WeightFlow::forwards_weights(const Node& node) const {
  if (node.kind == Node::Kind::alias) return true;
  if (node.op == "tuple") return false;  // Its items go separate ways.
  const OperatorKind kind = operators_.kind(node);
  const std::string_view name = operators_.canonical(node);
  return kind == OperatorKind::layout || kind == OperatorKind::conversion || name == "dequantize" ||
         name == "quantize" || name == "slice" || name == "split" || name == "concat";
}

void WeightFlow::mark(ValueId id) {
  if (id == ValueId::none || is_weight_[row(id)]) return;
  is_weight_[row(id)] = true;
  pending_.push_back(id);
}

void WeightFlow::follow(ValueId id) {
  if (!passes_.empty()) {
    for (const ValueId inner : passed_as_[row(id)]) mark(inner);
  }
  for (const NodeId user : model_.users(id)) {
    const Node& node = model_[user];
    std::uint32_t& count = weight_operands_[row(user)];
    while (count < node.inputs.size() &&
           (node.inputs[count].value == ValueId::none || is_weight_[row(node.inputs[count].value)]))
      ++count;
    if (count < node.inputs.size() || is_forwarding_[row(user)] || !forwards_weights(node))
      continue;
    is_forwarding_[row(user)] = true;
    for (const ValueId output : node.outputs) mark(output);
  }
}

void WeightFlow::claim(ValueId start, NodeId owner) {
  const auto visit = [&](ValueId id) {
    if (id == ValueId::none || !is_weight_[row(id)] || is_claimed_[row(id)]) return;
    is_claimed_[row(id)] = true;
    pending_.push_back(id);
  };
  for (visit(start); !pending_.empty();) {
    const ValueId id = pending_.back();
    pending_.pop_back();
    const Value& value = model_[id];
    if (value.tensor != TensorId::none && owners_[row(value.tensor)] == NodeId::none)
      owners_[row(value.tensor)] = owner;
    if (!passes_.empty()) std::ranges::for_each(passed_from_[row(id)], visit);
    if (value.producer == NodeId::none || !is_forwarding_[row(value.producer)]) continue;
    // The count is reset so that a node with many results has its operands visited only once.
    if (std::exchange(weight_operands_[row(value.producer)], 0) == 0) continue;
    for (const Operand& operand : model_[value.producer].inputs) visit(operand.value);
  }
}

void WeightFlow::claim_operands(NodeId id, bool computing) {
  const Node& node = model_[id];
  if (computing && (is_forwarding_[row(id)] || node.op == "tuple")) return;
  const auto is_returned = [&](ValueId v) {
    return v != ValueId::none && Storage::is_returned(model_, v);
  };
  if (node.is_implied && is_forwarding_[row(id)] && std::ranges::none_of(node.outputs, is_returned))
    return;
  for (const Operand& operand : node.inputs) {
    const ValueId value = operand.value;
    if (value == ValueId::none || !is_weight_[row(value)] || is_claimed_[row(value)]) continue;
    if (computing) {
      const bool is_passed =
          !node.subgraphs.empty() && !passes_.empty() && !passed_as_[row(value)].empty();
      if (is_passed || node.outputs.empty() || operators_.reads_only_shapes(node)) continue;
    }
    claim(value, id);
  }
}

}  // namespace

std::vector<NodeId> weight_owners(const Model& model, const Operators& operators,
                                  std::span<const NodeId> nodes) {
  if (model.tensors().empty()) return {};
  WeightFlow flow(model, operators);
  for (const bool computing : {true, false}) {
    for (const NodeId id : nodes) flow.claim_operands(id, computing);
  }
  return std::move(flow).owners();
}

bool hides_weights(const Model& model, const Operators& operators, const Node& node) {
  if (!node.subgraphs.empty()) return false;
  if (node.kind == Node::Kind::delegate_call || node.op == keys::kUnknownOp) return true;
  // A printed graph gives only the name of a module's attribute, which may be a submodule, a plain
  // number or a weight.
  if (node.op == "prim::GetAttr" || node.op == "get_attr") {
    if (node.outputs.size() != 1 || node.outputs[0] == ValueId::none) return false;
    const Value& held = model[node.outputs[0]];
    return held.tensor == TensorId::none && held.type.kind != Type::Kind::opaque &&
           !(held.type.ranked && held.type.dims.empty()) &&
           std::ranges::any_of(model.users(node.outputs[0]), [&](NodeId user) {
             return model[user].subgraphs.empty() && model[user].kind != Node::Kind::delegate_call;
           });
  }
  // A called module or a TensorRT layer holds its weights inside, and may not list them.
  const bool is_module = calls_module(node);
  if (!is_module && !traits_of(model).layers_hide_weights) return false;
  const bool lists_weights = std::ranges::any_of(node.inputs, [&](const Operand& operand) {
    return operand.value != ValueId::none && model[operand.value].tensor != TensorId::none;
  });
  if (lists_weights) return false;
  const Work work = operators.work(node);
  return is_module ? work.macs != 0 : work.missing == Work::Missing::contents;
}

}  // namespace irlens
