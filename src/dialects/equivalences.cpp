#include "dialects/equivalences.h"

#include <algorithm>
#include <string_view>

#include "dialects/format_traits.h"
#include "model/names.h"

namespace irlens {
namespace {

// Their attribute `axis` is an axis of the first operand.
constexpr std::string_view kOnnxAxisOperators[] = {"ArgMax",
                                                   "ArgMin",
                                                   "Concat",
                                                   "Flatten",
                                                   "Gather",
                                                   "GatherElements",
                                                   "Hardmax",
                                                   "LayerNormalization",
                                                   "LogSoftmax",
                                                   "LpNormalization",
                                                   "RMSNormalization",
                                                   "ScatterElements",
                                                   "Softmax",
                                                   "Split",
                                                   "TopK"};

// The same for the argument `dim`.
constexpr std::string_view kTorchAxisOperators[] = {"_log_softmax", "_safe_softmax", "_softmax",
                                                    "log_softmax", "softmax"};

constexpr std::string_view kTorchStrideReaders[] = {
    "_reshape_alias",     "_reshape_alias_copy", "as_strided", "as_strided_", "as_strided_copy",
    "as_strided_scatter", "is_contiguous",       "stride",     "sym_stride"};

bool is_axis_attribute(const Model& model, const Node& node, std::string_view name) {
  const OperatorSet operators = traits_of(model).operators;
  if (operators == OperatorSet::onnx)
    return name == "axis" && node.domain.empty() &&
           std::ranges::count(kOnnxAxisOperators, node.op) != 0;
  return operators == OperatorSet::torch && name == "dim" &&
         std::ranges::count(kTorchAxisOperators, bare_op(node.op)) != 0;
}

}  // namespace

std::optional<std::int64_t> axis_from_other_end(const Model& model, const Node& node,
                                                const Attribute& attribute) {
  const auto* axis = attribute.value.as<std::int64_t>();
  if (axis == nullptr || node.inputs.empty() || node.inputs[0].value == ValueId::none ||
      !is_axis_attribute(model, node, attribute.name))
    return std::nullopt;
  const Type& type = model[node.inputs[0].value].type;
  const std::int64_t rank = std::ssize(type.dims);
  if (!type.ranked || *axis < -rank || *axis >= rank) return std::nullopt;
  return *axis < 0 ? *axis + rank : *axis - rank;
}

bool reads_strides(const Model& model, const Node& node) {
  return std::ranges::count(kTorchStrideReaders, bare_op(node.op)) != 0 &&
         traits_of(model).operators == OperatorSet::torch;
}

}  // namespace irlens
