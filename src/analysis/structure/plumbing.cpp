#include "analysis/structure/plumbing.h"

#include <algorithm>
#include <set>

#include "analysis/structure/shape_arithmetic.h"
#include "dialects/operators.h"
#include "model/dataflow.h"
#include "model/names.h"

namespace irlens {
namespace {

class PlumbingFinder {
 public:
  explicit PlumbingFinder(const Model& model)
      : model_(model),
        operators_(model),
        constants_(constant_sources(model)),
        is_output_(graph_outputs(model)),
        sizes_(shape_arithmetic(model)),
        found_(model.nodes().size()) {}
  std::vector<Plumbing> find() &&;

 private:
  bool is_unused(const Node& node) const;
  bool may_fold(const Node& node) const;
  Plumbing by_operands(NodeId id) const;
  bool converts(NodeId id, std::string_view how) const;
  bool only_appends_to_nothing(const Node& node) const;
  void find_pairs_on(ValueId id);

  const Model& model_;
  Operators operators_;
  std::vector<ValueId> constants_;
  std::vector<bool> is_output_;
  std::vector<bool> sizes_;
  std::vector<Plumbing> found_;
};

// Unless the graph has nothing else to show.
bool PlumbingFinder::is_unused(const Node& node) const {
  return !model_[node.graph].outputs.empty() &&
         std::ranges::all_of(node.outputs, [&](ValueId result) {
           return result == ValueId::none ||
                  (!is_output_[row(result)] && model_.users(result).empty());
         });
}

bool PlumbingFinder::may_fold(const Node& node) const {
  bool is_used = false;
  for (const ValueId result : node.outputs) {
    if (result == ValueId::none) continue;
    if (is_output_[row(result)] || constants_[row(result)] != ValueId::none) return false;
    is_used = is_used || !model_.users(result).empty();
  }
  return is_used && node.kind != Node::Kind::delegate_call;
}

Plumbing PlumbingFinder::by_operands(NodeId id) const {
  const Node& node = model_[id];
  const std::string_view op = bare_op(node.op);
  if (op.starts_with("_assert") || op.starts_with("sym_constrain") || op == "bind_symbolic_shape" ||
      op == "symbolic_int")
    return Plumbing::sizes;
  if (node.kind == Node::Kind::constant && is_unused(node)) return Plumbing::constant;
  if (!may_fold(node)) return Plumbing::none;
  // MLIR may keep its weights in globals.
  const bool is_global = node.op.find("global") != std::string_view::npos;
  if (node.inputs.empty())
    return op == "empty" || op == "ListConstruct" || is_global ? Plumbing::constant
                                                               : Plumbing::none;
  const OperatorKind kind = operators_.kind(node);
  const bool is_light = !does_the_work(kind) || is_global || node.kind == Node::Kind::alias;
  bool is_constant = is_light;
  for_each_input(node, [&](ValueId input) {
    const NodeId producer = model_[input].producer;
    is_constant = is_constant &&
                  (constants_[row(input)] != ValueId::none ||
                   (producer != NodeId::none && (found_[row(producer)] == Plumbing::constant ||
                                                 model_[producer].kind == Node::Kind::constant)));
  });
  const bool is_size =
      !sizes_.empty() && sizes_[row(id)] && (is_light || kind == OperatorKind::reduction);
  const bool is_empty =
      node.outputs[0] != ValueId::none && model_[node.outputs[0]].type.element_count() == 0;
  if ((!is_constant && !is_size) || operators_.is_random(node) ||
      (operators_.effects(node) == Effects::some && !is_empty))
    return Plumbing::none;
  return is_constant ? Plumbing::constant : Plumbing::sizes;
}

// Whether the node converts its first operand so, with parameters that are constant.
bool PlumbingFinder::converts(NodeId id, std::string_view how) const {
  const Node& node = model_[id];
  return !node.inputs.empty() && node.inputs[0].value != ValueId::none &&
         node.outputs.size() == 1 && operators_.canonical(node) == how && may_fold(node) &&
         std::ranges::all_of(node.inputs.subspan(1), [&](const Operand& operand) {
           return operand.value == ValueId::none || constants_[row(operand.value)] != ValueId::none;
         });
}

// As transformers' caches do with their first entry.
bool PlumbingFinder::only_appends_to_nothing(const Node& node) const {
  return node.inputs.size() == 2 && node.inputs[0].value != ValueId::none &&
         node.inputs[1].value != ValueId::none &&
         model_[node.inputs[0].value].type.element_count() == 0 &&
         operators_.canonical(node) == "concat" && node.outputs.size() == 1 && may_fold(node);
}

// A pair becomes a mark on the value, so every reader of the value must be behind a pair.
void PlumbingFinder::find_pairs_on(ValueId id) {
  std::vector<NodeId> pairs;
  for (const NodeId user : model_.users(id)) {
    if (found_[row(user)] == Plumbing::sizes) continue;
    if (!converts(user, "quantize")) return;
    pairs.push_back(user);
    for (const NodeId next : model_.users(model_[user].outputs[0])) {
      if (!converts(next, "dequantize")) return;
      pairs.push_back(next);
    }
  }
  for (const NodeId node : pairs) found_[row(node)] = Plumbing::passes_on;
}

std::vector<Plumbing> PlumbingFinder::find() && {
  std::set<ValueId> quantized;
  for (const NodeId id : dependency_order(model_)) {
    const Node& node = model_[id];
    found_[row(id)] = by_operands(id);
    if (found_[row(id)] == Plumbing::none && only_appends_to_nothing(node))
      found_[row(id)] = Plumbing::passes_on;
    if (found_[row(id)] != Plumbing::none || operators_.kind(node) != OperatorKind::conversion)
      continue;
    if (converts(id, "quantize") && !is_output_[row(node.inputs[0].value)])
      quantized.insert(node.inputs[0].value);
    if (!converts(id, "cast")) continue;
    const Type& type = model_[node.inputs[0].value].type;
    const bool changes_nothing = type.element != ElementType::unknown &&
                                 type.element == model_[node.outputs[0]].type.element;
    if ((type.ranked && type.dims.empty()) || (changes_nothing && node.inputs.size() == 1))
      found_[row(id)] = Plumbing::passes_on;
  }
  for (const ValueId id : quantized) find_pairs_on(id);
  return std::move(found_);
}

}  // namespace

std::vector<Plumbing> find_plumbing(const Model& model) { return PlumbingFinder(model).find(); }

ValueId passed_value(const Model& model, const std::vector<Plumbing>& plumbing, ValueId id) {
  // Real chains are short, and a damaged file may have a cycle.
  constexpr int kLongestChain = 64;
  for (int step = 0; step < kLongestChain && id != ValueId::none; ++step) {
    const NodeId producer = model[id].producer;
    if (producer == NodeId::none || plumbing[row(producer)] != Plumbing::passes_on) break;
    const auto operands = model[producer].inputs;
    const bool is_first_empty = operands.size() == 2 && operands[1].value != ValueId::none &&
                                model[operands[0].value].type.element_count() == 0 &&
                                model[operands[1].value].tensor == TensorId::none;
    id = operands[is_first_empty ? 1 : 0].value;
  }
  return id;
}

}  // namespace irlens
