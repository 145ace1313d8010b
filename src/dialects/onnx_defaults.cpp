#include <algorithm>

#include "base/strings.h"
#include "dialects/call.h"
#include "dialects/dialects.h"

namespace irlens::dialects {
namespace {

constexpr std::string_view kOnnxDefaults =
#include "dialects/onnx_defaults.inc"
    ;

// `kernel_shape` defaults to the spatial sizes of the weights.
bool equals_weights_shape(const Call& call, const AttributeValue& value) {
  const Type& weights = call.input(call.op.name.starts_with("QLinear") ? 3 : 1);
  const auto sizes = integers_of(value);
  if (!sizes) return false;
  if (!weights.ranked) return true;
  // ONNX Runtime's own convolutions may have their channels last.
  for (const std::size_t first : {2U, 1U}) {
    if (weights.dims.size() == sizes->size() + 2 && (first == 2 || !call.node.domain.empty()) &&
        std::ranges::equal(
            weights.dims.subspan(first, sizes->size()), *sizes,
            [](const Dim& dim, std::int64_t size) { return !dim.is_static() || dim.size == size; }))
      return true;
  }
  return false;
}

bool is_reversal(const AttributeValue& value) {
  const auto axes = integers_of(value);
  if (!axes) return false;
  std::int64_t expected = std::ssize(*axes);
  return std::ranges::all_of(*axes, [&](std::int64_t axis) { return axis == --expected; });
}

// The defaults that depend on the number of axes are not in the schemas.
std::optional<bool> is_documented_default(const Call& call, const Attribute& attribute) {
  const auto& [name, value] = attribute;
  const bool is_convolution = call.op.kind == OperatorKind::convolution;
  if (is_convolution ||
      has_word("AveragePool Col2Im LpPool MaxPool MaxUnpool NhwcMaxPool QLinearAveragePool",
               call.op.name)) {
    if (name == "strides" || name == "dilations") return equals_literal(value, "1...");
    if (name == "pads" || name == "output_padding") return equals_literal(value, "0...");
    if (name == "kernel_shape" && is_convolution) return equals_weights_shape(call, value);
  }
  if (call.op.name == "RoiAlign" && name == "coordinate_transformation_mode" &&
      onnx_opset(call.model, call.node.domain) < 16)
    return equals_literal(value, R"("output_half_pixel")");
  if (call.op.name == "Transpose" && name == "perm") return is_reversal(value);
  if (call.op.name == "LSTM" && name == "activations")
    return equals_literal(value, R"(["Sigmoid","Tanh","Tanh"])");
  if (call.op.name == "GRU" && name == "activations")
    return equals_literal(value, R"(["Sigmoid","Tanh"])");
  if (call.op.name == "RNN" && name == "activations")
    return equals_literal(value, R"(["Tanh"])") || equals_literal(value, R"(["Tanh","Tanh"])");
  if (name == "dtype" && has_word("RandomNormal RandomUniform", call.op.name))
    return equals_literal(value, "float32");
  if (name == "dtype" && call.op.name == "Multinomial") return equals_literal(value, "int32");
  return std::nullopt;
}

}  // namespace

// In opsets before an attribute was added, operators behave as its first default says.
std::optional<bool> is_onnx_default(const Call& call, const Attribute& attribute) {
  if (const auto answer = is_documented_default(call, attribute)) return answer;
  const std::int64_t opset = onnx_opset(call.model, call.node.domain);
  std::optional<std::string_view> spelling;
  for (std::string_view line :
       lines_of(kOnnxDefaults, concat(call.op.dialect->prefix, call.op.name))) {
    if (take_until(line, " ") != attribute.name) continue;
    const auto since = parse_number<std::int64_t>(take_until(line, " "));
    if (!spelling || since <= opset) spelling = line;
  }
  return spelling ? std::optional(equals_literal(attribute.value, *spelling)) : std::nullopt;
}

}  // namespace irlens::dialects
