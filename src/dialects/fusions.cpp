#include "dialects/fusions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "base/format.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "dialects/format_traits.h"
#include "irlens/error.h"
#include "model/names.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

constexpr float kUnbounded = std::numeric_limits<float>::infinity();
constexpr std::size_t kNoOperand = SIZE_MAX;

// ONNX Runtime names a fused activation after the ONNX operator.
struct OnnxActivation {
  std::string_view op;
  std::string_view name;
  std::array<std::pair<std::string_view, float>, 2> parameters;
};
constexpr OnnxActivation kOnnxActivations[] = {
    {"Elu", "elu", {{{"alpha", 1}}}},
    {"HardSigmoid", "hard_sigmoid", {{{"alpha", 0.2F}, {"beta", 0.5F}}}},
    {"HardSwish", "hard_swish"},
    {"LeakyRelu", "leaky_relu", {{{"alpha", 0.01F}}}},
    {"Selu", "selu", {{{"alpha", 1.67326319F}, {"gamma", 1.05070102F}}}},
    {"Sigmoid", "sigmoid"},
    {"Softplus", "softplus"},
    {"Softsign", "softsign"},
    {"Tanh", "tanh"},
    {"ThresholdedRelu", "thresholded_relu", {{{"alpha", 1}}}},
};

// As TFLite's options and operators, and TensorRT's engines, name them.
constexpr std::pair<std::string_view, std::array<float, 2>> kNamedClamps[] = {
    {"Relu", {0, kUnbounded}}, {"RELU", {0, kUnbounded}}, {"RELU6", {0, 6}},
    {"RELU_N1_TO_1", {-1, 1}}, {"RELU_0_TO_1", {0, 1}},
};

// The largest float, and any double beyond it, stands for no bound.
float as_bound(double number) {
  if (std::abs(number) < std::numeric_limits<float>::max()) return static_cast<float>(number);
  return number < 0 ? -kUnbounded : kUnbounded;
}

Activation clamp_between(double low, double high) {
  if (as_bound(low) == -kUnbounded && as_bound(high) == kUnbounded) return {};
  return {"clamp", {as_bound(low), as_bound(high)}};
}

std::optional<Activation> named_clamp(std::string_view name) {
  for (const auto& [known, bounds] : kNamedClamps) {
    if (known == name) return clamp_between(bounds[0], bounds[1]);
  }
  return std::nullopt;
}

std::optional<std::string_view> word_of(const Node& node, std::string_view attribute) {
  if (const auto* text = find<std::string_view>(node.attributes, attribute)) return *text;
  if (const auto* word = find<Verbatim>(node.attributes, attribute)) return word->text;
  return std::nullopt;
}

bool append_numbers(std::vector<double>& numbers, const AttributeValue& value) {
  return std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::is_same_v<T, List>) {
          return std::ranges::all_of(held.items, [&](const AttributeValue& item) {
            return append_numbers(numbers, item);
          });
        } else if constexpr (std::is_arithmetic_v<T>) {
          numbers.push_back(static_cast<double>(held));
        }
        return std::is_arithmetic_v<T>;
      },
      static_cast<const AttributeValue::variant&>(value));
}

// Empty if it is given, but not as a constant.
std::optional<double> number_or(const Model& model, const Node& node, std::string_view attribute,
                                std::size_t operand, double otherwise) {
  const auto entry = std::ranges::find(node.attributes, attribute, &Attribute::name);
  const bool is_given =
      (entry != node.attributes.end() && entry->value.as<std::monostate>() == nullptr) ||
      (operand < node.inputs.size() && node.inputs[operand].value != ValueId::none);
  if (!is_given) return otherwise;
  const auto numbers = numbers_of(model, node, attribute, operand);
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

std::optional<Activation> clamp_in(const std::optional<std::vector<double>>& bounds) {
  if (!bounds || bounds->size() != 2) return std::nullopt;
  return clamp_between(bounds->front(), bounds->back());
}

std::optional<Activation> clamp_in(std::optional<double> low, std::optional<double> high) {
  return low && high ? std::optional(clamp_between(*low, *high)) : std::nullopt;
}

// `listed` has the parameters in order, where the node gives them so.
std::optional<Activation> onnx_activation(const Model& model, const Node& node, std::string_view op,
                                          std::string_view prefix, std::span<const double> listed) {
  const auto* known = std::ranges::find(kOnnxActivations, op, &OnnxActivation::op);
  if (known == std::end(kOnnxActivations)) return named_clamp(op);
  Activation activation{std::string(known->name)};
  for (const auto& [name, usual] : known->parameters) {
    if (name.empty()) break;
    const std::size_t place = activation.parameters.size();
    const auto number = place < listed.size()
                            ? listed[place]
                            : number_or(model, node, concat(prefix, name), kNoOperand, usual);
    if (!number) return std::nullopt;
    activation.parameters.push_back(as_bound(*number));
  }
  return activation;
}

std::optional<Activation> standalone_clamp(const Model& model, const Node& node) {
  if (find<List>(node.attributes, "clamp") != nullptr)
    return clamp_in(numbers_of(model, node, "clamp", kNoOperand));
  const std::string_view op = bare_op(node.op);
  if (op == "hardtanh" || op == "hardtanh_")
    return clamp_in(number_or(model, node, "min_val", 1, -1),
                    number_or(model, node, "max_val", 2, 1));
  if (op != "Clip" && op != "clamp" && op != "clamp_") return std::nullopt;
  return clamp_in(number_or(model, node, "min", 1, -kUnbounded),
                  number_or(model, node, "max", 2, kUnbounded));
}

}  // namespace

std::optional<Activation> Activation::then(const Activation& next) const {
  if (name.empty() || next.name.empty()) return name.empty() ? next : *this;
  if (name != "clamp" || next.name != "clamp" || !(next.parameters[0] <= next.parameters[1]))
    return std::nullopt;
  return clamp_between(std::clamp(parameters[0], next.parameters[0], next.parameters[1]),
                       std::clamp(parameters[1], next.parameters[0], next.parameters[1]));
}

bool Activation::agrees_with(const Activation& other) const {
  return name == other.name &&
         (parameters.empty() || other.parameters.empty() || parameters == other.parameters);
}

std::string to_string(const Activation& activation) {
  if (activation.name.empty()) return "none";
  if (activation.name == "clamp" && activation.parameters == std::vector{0.0F, kUnbounded})
    return "relu";
  std::vector<std::string> numbers;
  numbers.reserve(activation.parameters.size());
  for (const float number : activation.parameters) numbers.push_back(formatted("{}", number));
  return numbers.empty() ? activation.name : concat(activation.name, '(', join(numbers, ", "), ')');
}

std::optional<std::vector<double>> numbers_of(const Model& model, const Node& node,
                                              std::string_view attribute, std::size_t operand) {
  constexpr std::uint64_t kMaxNumbers = 16;
  std::vector<double> numbers;
  if (const auto entry = std::ranges::find(node.attributes, attribute, &Attribute::name);
      entry != node.attributes.end())
    return append_numbers(numbers, entry->value) ? std::optional(numbers) : std::nullopt;
  const ValueId value = operand < node.inputs.size() ? node.inputs[operand].value : ValueId::none;
  if (value == ValueId::none || model[value].tensor == TensorId::none ||
      model[model[value].tensor].type.element_count() > kMaxNumbers)
    return std::nullopt;
  try {
    TensorValues values(model, model[value].tensor);
    for (std::uint64_t i = 0; i < values.size(); ++i) {
      numbers.push_back(std::visit(Overloaded{
                                       [](std::string_view) -> double { return NAN; },
                                       [](std::complex<double>) -> double { return NAN; },
                                       [](auto number) { return static_cast<double>(number); },
                                   },
                                   values.at(i)));
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  return numbers;
}

bool may_be_fusion(const Operators& operators, const Node& node) {
  using enum OperatorKind;
  constexpr OperatorKind kCompound[] = {convolution,   matmul, attention,
                                        normalization, other,  delegate};
  constexpr std::string_view kSimple[] = {"relu", "relu6", "clamp", "sigmoid",    "tanh",
                                          "erf",  "elu",   "prelu", "leaky_relu", "hard_sigmoid"};
  constexpr std::string_view kKernels[] = {"PointWise", "PointWiseV2", "BiasAdd"};
  const OperatorKind kind = operators.likely_kind(node);
  if (kind == activation) return std::ranges::count(kSimple, operators.canonical(node)) == 0;
  return std::ranges::count(kCompound, kind) != 0 || std::ranges::count(kKernels, node.op) != 0 ||
         fused_body(node) != GraphId::none;
}

GraphId fused_body(const Node& node) {
  constexpr std::string_view kFusions[] = {"fusion", "prim::FusionGroup", "prim::TensorExprGroup",
                                           "prim::CudaFusionGroup", "prim::oneDNNFusionGroup"};
  return node.subgraphs.size() == 1 && std::ranges::count(kFusions, node.op) != 0
             ? node.subgraphs[0].graph
             : GraphId::none;
}

std::optional<Activation> activation_of(const Model& model, const Operators& operators,
                                        const Node& node) {
  const std::string_view name = operators.canonical(node);
  if (name == "relu" || name == "relu6") return clamp_between(0, name == "relu" ? kUnbounded : 6);
  if (auto clamp = standalone_clamp(model, node)) return clamp;
  if (auto clamp = named_clamp(node.op)) return clamp;
  if (traits_of(model).operators == OperatorSet::onnx && node.domain.empty()) {
    if (auto known = onnx_activation(model, node, node.op, {}, {})) return known;
  }
  if (name.empty() || name == "clamp") return std::nullopt;
  return Activation{std::string(name)};
}

std::optional<Activation> fused_activation_of(const Model& model, const Node& node) {
  const OperatorSet set = traits_of(model).operators;
  if (set == OperatorSet::onnx) {
    if (approximates_gelu(model, node)) return std::nullopt;
    const auto op = word_of(node, "activation");
    if (!op) return Activation();
    const auto listed = numbers_of(model, node, "activation_params", kNoOperand);
    if (op == "Clip") return clamp_in(listed);
    return onnx_activation(model, node, *op, "activation_", listed.value_or(std::vector<double>()));
  }
  if (set == OperatorSet::tflite || set == OperatorSet::tensorrt_engine ||
      set == OperatorSet::tensorrt_network) {
    const auto word =
        word_of(node, set == OperatorSet::tflite ? "fused_activation_function" : "Activation");
    if (word == "NONE") return Activation();
    if (word == "TANH") return Activation{"tanh"};
    return word ? named_clamp(*word) : std::nullopt;
  }
  if (bare_op(node.op) == "conv_with_clamp") {
    const auto bound = [&](std::string_view name, std::string_view unnamed, double otherwise) {
      const bool is_named = std::ranges::count(node.attributes, name, &Attribute::name) != 0;
      return number_or(model, node, is_named ? name : unnamed, kNoOperand, otherwise);
    };
    return clamp_in(bound("output_min", "arg9", -kUnbounded),
                    bound("output_max", "arg10", kUnbounded));
  }
  if (!node.op.starts_with("XNN")) return std::nullopt;
  if (find<List>(node.attributes, "clamp") == nullptr) return Activation();
  return clamp_in(numbers_of(model, node, "clamp", kNoOperand));
}

bool is_fusion_attribute(std::string_view name) {
  constexpr std::string_view kNames[] = {"activation",
                                         "activation_params",
                                         "activation_alpha",
                                         "activation_beta",
                                         "activation_gamma",
                                         "channels_last",
                                         "fused_activation_function",
                                         "clamp",
                                         "Activation",
                                         "HasReLU",
                                         "HasBias",
                                         "HasResidual"};
  return std::ranges::count(kNames, name) != 0;
}

bool takes_plain_weights(const Model& model, const Node& node) {
  constexpr std::string_view kPlain[] = {
      "Conv",      "ConvTranspose", "Gemm",        "MatMul",
      "FusedConv", "FusedGemm",     "FusedMatMul", "FusedMatMulActivation"};
  if (traits_of(model).operators != OperatorSet::onnx) return true;
  return (node.domain.empty() || node.domain == "com.microsoft") &&
         std::ranges::count(kPlain, node.op) != 0;
}

bool pads_channels(const Node& node) { return node.domain == "com.microsoft.nchwc"; }

std::optional<bool> approximates_gelu(const Model& model, const Node& node) {
  if (traits_of(model).operators == OperatorSet::tflite && node.op == "GELU") {
    const auto* flag = find<bool>(node.attributes, "approximate");
    return flag != nullptr && *flag;
  }
  if (node.op == "FastGelu" || node.op == "GemmFastGelu" || node.op == "XNNApproxGelu") return true;
  if (node.op == "BiasGelu" || node.op == "XNNGelu") return false;
  if (node.op == "Gelu" || bare_op(node.op) == "gelu")
    return word_of(node, "approximate") == "tanh";
  return std::nullopt;
}

}  // namespace irlens
