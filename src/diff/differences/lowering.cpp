#include "diff/differences/lowering.h"

#include <algorithm>

#include "diff/differences/fused_body_check.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens::diffing {
namespace {

bool is_narrow_integer(ElementType element) {
  const ElementTraits& own = traits(element);
  return own.bits <= 16 &&
         (own.encoding == Encoding::signed_integer || own.encoding == Encoding::unsigned_integer);
}

bool is_product(const Side& side, NodeId id) {
  return side[id].kind == OperatorKind::convolution || side[id].kind == OperatorKind::matmul;
}

class QuantizationFinder {
 public:
  QuantizationFinder(const Matching& matching, int side)
      : matching_(matching), side_(side), own_(matching.sides[side]), model_(own_.model) {}

  // `unknown` if the nodes compute with real numbers.
  ElementType of(const std::vector<NodeId>& nodes) const {
    for (const NodeId id : nodes) {
      if (own_[id].kind == OperatorKind::conversion || own_.is_constant(id)) continue;
      if (const ElementType found = of(id); found != ElementType::unknown) return found;
    }
    return ElementType::unknown;
  }

 private:
  bool is_doing(NodeId id, std::string_view name) const {
    return id != NodeId::none && own_.operators.canonical(model_[id]) == name;
  }
  // The integers that a value is, or is dequantized from.
  ElementType integers_behind(ValueId id) const {
    id = matching_.resolved(side_, id);
    if (id == ValueId::none) return ElementType::unknown;
    if (const NodeId producer = model_[id].producer;
        is_doing(producer, "dequantize") && !model_[producer].inputs.empty() &&
        model_[producer].inputs[0].value != ValueId::none)
      id = model_[producer].inputs[0].value;
    const Type& type =
        model_[id].tensor != TensorId::none ? model_[model_[id].tensor].type : model_[id].type;
    return is_narrow_integer(type.element) ? type.element : ElementType::unknown;
  }
  // A product counts by its weight, and any other operator only if it both reads and gives
  // integers.
  ElementType of(NodeId id) const {
    const Node& node = model_[id];
    if (node.inputs.empty() || node.outputs.empty() || node.outputs[0] == ValueId::none)
      return ElementType::unknown;
    if (node.op == "MatMulNBits") {
      const auto* bits = find<std::int64_t>(node.attributes, "bits");
      return bits != nullptr && *bits == 8 ? ElementType::uint8 : ElementType::uint4;
    }
    ElementType found = ElementType::unknown;
    for (const Operand& operand : node.inputs) {
      const ElementType own = integers_behind(operand.value);
      const bool is_tensor =
          own != ElementType::unknown && model_[operand.value].type.dims.size() > 1;
      if (found == ElementType::unknown || is_tensor)
        found = own == ElementType::unknown ? found : own;
    }
    const auto users = model_.users(node.outputs[0]);
    const bool gives_integers = integers_behind(node.outputs[0]) != ElementType::unknown ||
                                node.op.starts_with("QLinear") ||
                                (!users.empty() && is_doing(users[0], "quantize"));
    return gives_integers || is_product(own_, id) || own_[id].kind == OperatorKind::indexing
               ? found
               : ElementType::unknown;
  }

  const Matching& matching_;
  int side_;
  const Side& own_;
  const Model& model_;
};

std::vector<NodeId> folded_nodes(const Matching& matching, const Pair& pair) {
  const auto count_products = [&](int side) {
    return std::ranges::count_if(side == 0 ? pair.a : pair.b,
                                 [&](NodeId id) { return is_product(matching.sides[side], id); });
  };
  const auto scales = [&](int side, NodeId id) {
    const std::string_view name =
        matching.sides[side].operators.canonical(matching.model(side)[id]);
    return name == "batch_norm" || name == "mul" || name == "div";
  };
  std::vector<NodeId> folded;
  if (count_products(0) == 1 && count_products(1) == 1 &&
      std::ranges::none_of(pair.b, [&](NodeId id) { return scales(1, id); }))
    std::ranges::copy_if(pair.a, std::back_inserter(folded),
                         [&](NodeId id) { return scales(0, id); });
  // A Mul is a part of a fused Gelu or SiLU, or with a Cast it dequantizes.
  const auto is_gate = [&](NodeId id) {
    const std::string_view name = matching.sides[0].operators.canonical(matching.model(0)[id]);
    return name == "erf" || name == "tanh" || name == "sigmoid" || name == "cast";
  };
  if (std::ranges::any_of(pair.a, is_gate))
    std::erase_if(folded, [&](NodeId id) {
      return matching.sides[0][id].kind != OperatorKind::normalization;
    });
  return folded;
}

bool is_quantized_next(const Side& side, const std::vector<NodeId>& nodes) {
  bool is_found = false;
  for (const NodeId id : nodes) {
    for_each_user(side.model, id, [&](NodeId user) {
      is_found = is_found || side.operators.canonical(side.model[user]) == "quantize";
    });
  }
  return is_found;
}

bool is_dequantized(const Side& side, const Source* source) {
  const NodeId producer = source == nullptr || source->value == ValueId::none
                              ? NodeId::none
                              : side.model[source->value].producer;
  return producer != NodeId::none && side.operators.canonical(side.model[producer]) == "dequantize";
}

// Whether it is one operator in both models, with other views around it.
bool has_only_moved_views(const Matching& matching, const Pair& pair) {
  std::array<std::vector<matching::Hash>, 2> ops;
  for (const int side : {0, 1}) {
    for (const NodeId id : side == 0 ? pair.a : pair.b) {
      if (matching.sides[side][id].kind != OperatorKind::layout)
        ops[side].push_back(matching.sides[side][id].op);
    }
  }
  return pair.a.size() + pair.b.size() > 2 && ops[0].size() == 1 && ops[0] == ops[1];
}

}  // namespace

const Node* delegate_call_of(const Model& model, NodeId id) {
  const Graph& graph = model[model[id].graph];
  const Node& node =
      model[graph.role == Graph::Role::payload && graph.parent != NodeId::none ? graph.parent : id];
  return node.kind == Node::Kind::delegate_call ? &node : nullptr;
}

void describe_lowering(Context& context, Pair& pair) {
  const Matching& matching = context.matching;
  pair.folded = folded_nodes(matching, pair);
  if (QuantizationFinder(matching, 0).of(pair.a) == ElementType::unknown)
    pair.quantized_to = QuantizationFinder(matching, 1).of(pair.b);
  const bool is_quantized = pair.quantized_to != ElementType::unknown;
  const std::array calls{delegate_call_of(matching.model(0), pair.a[0]),
                         delegate_call_of(matching.model(1), pair.b[0])};
  const bool has_moved = calls[0] == nullptr || calls[1] == nullptr ? calls[0] != calls[1]
                                                                    : calls[0]->op != calls[1]->op;
  const bool is_other_dialect = !context.is_one_format() || has_moved;
  std::erase_if(pair.differences, [&](const Difference& difference) {
    using enum Difference::Kind;
    const Facts& facts = facts_of(difference);
    if (difference.kind == op) return false;
    if (facts.subject.property == Property::activation) {
      // The range of a quantized result does the clamping.
      const auto* after = facts.state<AppliedActivation>(1);
      const auto* before = facts.state<AppliedActivation>(0);
      return (is_quantized || is_quantized_next(matching.sides[1], pair.b)) && before != nullptr &&
             after != nullptr && before->activation.name == "clamp" &&
             after->activation.name.empty();
    }
    if (difference.kind == operand && has_only_moved_views(matching, pair)) return true;
    if (category_of(facts) == Category::became_computed &&
        is_dequantized(matching.sides[1], facts.state<Source>(1)))
      return true;
    if (difference.kind == weight) return is_quantized;
    if (difference.kind != attribute) return is_quantized || is_other_dialect;
    return (is_quantized || is_other_dialect) && (facts.is_absent(0) || facts.is_absent(1) ||
                                                  facts.subject.property != Property::attribute);
  });
  std::ranges::move(as_differences(compare_fused_body(context, pair)),
                    std::back_inserter(pair.differences));
  if (pair.change != Pair::Change::same && pair.change != Pair::Change::changed) return;
  const bool is_same = pair.differences.empty() && !is_quantized && !has_moved;
  pair.change = is_same ? Pair::Change::same : Pair::Change::changed;
  pair.is_propagated = pair.is_propagated && !is_quantized && !has_moved && !is_same;
}

void compare_delegate_calls(const Context& context, GraphDiff& graph) {
  const auto count = [&](int side) {
    const Model& model = context.matching.model(side);
    return static_cast<std::size_t>(std::ranges::count_if(
        model[side == 0 ? graph.a : graph.b].nodes,
        [&](NodeId id) { return model[id].kind == Node::Kind::delegate_call; }));
  };
  if (count(0) != count(1) && count(0) > 0 && count(1) > 0)
    graph.settings.push_back(as_difference({Difference::Kind::attribute,
                                            {Property::delegate_calls},
                                            {Count{count(0)}, Count{count(1)}}}));
}

}  // namespace irlens::diffing
