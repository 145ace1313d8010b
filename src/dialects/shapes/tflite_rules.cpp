// Finds TFLite's shape rules, and has those that work element by element.
#include "dialects/shapes/tflite_rules.h"

#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects::tflite_rules {
namespace {

const ShapeRow* onnx_row(std::string_view op) {
  return find_shape_row({onnx_rules::kElementwise, onnx_rules::kLayout, onnx_rules::kIndexing,
                         onnx_rules::kGenerators, onnx_rules::kReductions},
                        op);
}

constexpr std::pair<std::string_view, std::string_view> kSameAsOnnx[] = {
    {"ABS", "Abs"},
    {"ADD_N", "Sum"},
    {"BROADCAST_TO", "Expand"},
    {"CEIL", "Ceil"},
    {"EQUAL", "Equal"},
    {"FLOOR", "Floor"},
    {"FLOOR_MOD", "Mod"},
    {"GATHER_ND", "GatherND"},
    {"GREATER", "Greater"},
    {"GREATER_EQUAL", "GreaterOrEqual"},
    {"LESS", "Less"},
    {"LESS_EQUAL", "LessOrEqual"},
    {"LOGICAL_AND", "And"},
    {"LOGICAL_NOT", "Not"},
    {"LOGICAL_OR", "Or"},
    {"MAXIMUM", "Max"},
    {"MINIMUM", "Min"},
    {"NEG", "Neg"},
    {"NOT_EQUAL", "Xor"},
    {"ONE_HOT", "OneHot"},
    {"POW", "Pow"},
    {"RANGE", "Range"},
    {"RELU", "Relu"},
    {"ROUND", "Round"},
    {"SELECT_V2", "Where"},
    {"SHAPE", "Shape"},
    {"SIGN", "Sign"},
    {"SQRT", "Sqrt"},
};

// Converters fuse the `max(n, 0)` of size arithmetic like any other activation.
void arithmetic(ShapeCall& call, std::string_view op) {
  as_in_onnx(call, op);
  const std::string_view activation = call.text("fused_activation_function");
  if (activation.empty() || activation == "NONE") return;
  Inferred& result = call.output();
  result.progression.reset();
  if (activation != "RELU") result.elements.reset();
  if (!result.elements) return;
  const Element zero = convert(Size(0), ElementType::unknown, result.element);
  for (Element& element : *result.elements) element = maximum(element, zero, result.element);
}

void broadcast_two(ShapeCall& call) { onnx_rules::broadcast_operands(call, 0, 1, 2); }

void floor_division(ShapeCall& call) {
  broadcast_two(call);
  const Inferred& result = call.output();
  if (!result.is_small() || is_floating(result.element)) return;
  const std::optional<Sizes> a = call.sizes(0);
  const std::optional<Sizes> b = call.sizes(1);
  if (!a || !b) return;
  const std::vector<std::size_t> left =
      onnx_rules::broadcast_indices(call.input().dims, result.dims);
  const std::vector<std::size_t> right =
      onnx_rules::broadcast_indices(call.input(1).dims, result.dims);
  Elements& all = call.output().elements.emplace(left.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = floor_div((*a)[left[i]], (*b)[right[i]]);
}

void cast(ShapeCall& call) {
  if (call.node.outputs.empty() || call.node.outputs[0] == ValueId::none) return;
  call.output().element = call.model[call.node.outputs[0]].type.element;
  as_in_onnx(call, "Cast");
}

// A condition that is a vector chooses whole rows.
void select(ShapeCall& call) {
  if (call.input().is_ranked && call.input().dims == call.input(1).dims)
    return as_in_onnx(call, "Where");
  call.set_dims_like(call.input(1));
}

constexpr ShapeRow kElementwiseRows[] = {
    {"BUCKETIZE COMPLEX_ABS COS CUMSUM DENSIFY DEQUANTIZE DYNAMIC_UPDATE_SLICE ELU EXP FAKE_QUANT "
     "GELU HARD_SWISH IMAG L2_NORMALIZATION LEAKY_RELU LOCAL_RESPONSE_NORMALIZATION LOG LOGISTIC "
     "LOG_SOFTMAX MATRIX_SET_DIAG QUANTIZE REAL RELU6 RELU_0_TO_1 RELU_N1_TO_1 REVERSE_SEQUENCE "
     "REVERSE_V2 RSQRT SIN SOFTMAX SQUARE TANH ZEROS_LIKE",
     onnx_rules::same_shape},
    {"ATAN2 BITWISE_XOR PRELU RIGHT_SHIFT SQUARED_DIFFERENCE", broadcast_two},
    {"ADD", [](ShapeCall& call) { arithmetic(call, "Add"); }},
    {"SUB", [](ShapeCall& call) { arithmetic(call, "Sub"); }},
    {"MUL", [](ShapeCall& call) { arithmetic(call, "Mul"); }},
    {"DIV", [](ShapeCall& call) { arithmetic(call, "Div"); }},
    {"FLOOR_DIV", floor_division},
    {"CAST", cast},
    {"SELECT", select, like_operand(1)},
};

}  // namespace

const ShapeRow* find_rule(std::string_view name) {
  for (const auto& [own, onnx] : kSameAsOnnx) {
    if (own == name) return onnx_row(onnx);
  }
  return find_shape_row({kElementwiseRows, kIndexing, kLayers, kLayout}, name);
}

void as_in_onnx(ShapeCall& call, std::string_view op) { onnx_row(op)->infer(call); }

bool is_set(const ShapeCall& call, std::string_view option) {
  const AttributeValue* value = call.attribute(option);
  return value != nullptr && value->as<bool>() != nullptr && *value->as<bool>();
}

std::optional<std::size_t> axis_in(ShapeCall& call, std::size_t operand, const Inferred& tensor) {
  const std::optional<std::int64_t> axis = call.scalar(operand).integer().number();
  return axis && tensor.is_ranked ? std::optional(call.axis(*axis, tensor.rank())) : std::nullopt;
}

}  // namespace irlens::dialects::tflite_rules
