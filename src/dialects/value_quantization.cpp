#include "dialects/value_quantization.h"

#include <cmath>

#include "dialects/fusions.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

std::optional<double> only_number(const std::optional<std::vector<double>>& numbers) {
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

std::optional<Quantization> usable_quantization(std::optional<double> scale,
                                                std::optional<double> zero_point) {
  if (!scale || !zero_point || !std::isfinite(*scale) || *scale <= 0 || !std::isfinite(*zero_point))
    return std::nullopt;
  return Quantization{*scale, *zero_point};
}

// The scale is the operand at `place`, and the zero point follows it.
std::optional<Quantization> quantization_at(const Model& model, const Node& node,
                                            std::size_t place) {
  const bool has_zero_point =
      (place + 1 < node.inputs.size() && node.inputs[place + 1].value != ValueId::none) ||
      std::ranges::count(node.attributes, "zero_point", &Attribute::name) != 0;
  return usable_quantization(
      only_number(numbers_of(model, node, "scale", place)),
      has_zero_point ? only_number(numbers_of(model, node, "zero_point", place + 1)) : 0.0);
}

std::optional<Quantization> stated_quantization(const Model& model, const Value& value) {
  const Map* fields = find<Map>(value.metadata, keys::kQuantization);
  if (fields == nullptr) return std::nullopt;
  const Node holder{.attributes = fields->entries};
  return quantization_at(model, holder, 0);
}

// ONNX's integer operators take their result's scale last, but for the one with any number of
// operands.
std::optional<Quantization> quantization_of_result(const Model& model, const Node& node) {
  if (!node.op.starts_with("QLinear") && node.op != "QGemm") return std::nullopt;
  if (node.op == "QLinearConcat") return quantization_at(model, node, 0);
  for (std::size_t place = node.inputs.size(); place-- > 0;) {
    const ValueId id = node.inputs[place].value;
    if (id != ValueId::none && traits(model[id].type.element).encoding == Encoding::floating)
      return quantization_at(model, node, place);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Quantization> quantization_by(const Model& model, const Node& conversion) {
  return conversion.outputs.size() == 1 ? quantization_at(model, conversion, 1) : std::nullopt;
}

std::vector<std::optional<Quantization>> value_quantizations(const Model& model,
                                                             const Operators& operators) {
  std::vector<std::optional<Quantization>> all(model.values().size());
  for (const ValueId id : value_ids(model)) all[row(id)] = stated_quantization(model, model[id]);
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : order) {
    const Node& node = model[id];
    if (node.outputs.empty() || node.outputs[0] == ValueId::none || node.inputs.empty() ||
        node.inputs[0].value == ValueId::none)
      continue;
    std::optional<Quantization>& result = all[row(node.outputs[0])];
    const std::string_view name = operators.canonical(node);
    if (!result)
      result =
          name == "quantize" ? quantization_by(model, node) : quantization_of_result(model, node);
    const bool keeps_integers = operators.kind(node) == OperatorKind::layout || name == "max_pool";
    if (!result && keeps_integers) result = all[row(node.inputs[0].value)];
  }
  // What an input or a delegate's result stands for shows only where it is dequantized.
  for (const NodeId id : order) {
    const Node& node = model[id];
    if (operators.canonical(node) != "dequantize" || node.inputs.empty() ||
        node.inputs[0].value == ValueId::none)
      continue;
    if (std::optional<Quantization>& operand = all[row(node.inputs[0].value)]; !operand)
      operand = quantization_by(model, node);
  }
  return all;
}

}  // namespace irlens
