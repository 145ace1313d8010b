#include "dialects/fusion_parameters.h"

#include <algorithm>
#include <cstdint>

#include "dialects/format_traits.h"
#include "dialects/fusions.h"

namespace irlens {
namespace {

bool has_onnx_operators(const Model& model) {
  return traits_of(model).operators == OperatorSet::onnx;
}

std::optional<std::vector<double>> attribute_numbers(const Model& model, const Node& node,
                                                     std::string_view name) {
  return numbers_of(model, node, name, node.inputs.size());
}

std::optional<double> attribute_number(const Model& model, const Node& node,
                                       std::string_view name) {
  const auto numbers = attribute_numbers(model, node, name);
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

}  // namespace

NormalizationParameters normalization_parameters(const Model& model, const Operators& operators,
                                                 const Node& node) {
  constexpr double kDefaultEpsilon = 1e-5;
  if (!has_onnx_operators(model) || operators.kind(node) != OperatorKind::normalization) return {};
  const std::optional<double> epsilon = attribute_number(model, node, "epsilon");
  if (operators.canonical(node) != "layer_norm") return {epsilon};
  return {epsilon.value_or(kDefaultEpsilon), attribute_number(model, node, "axis").value_or(-1)};
}

std::vector<double> reduced_axes(const Model& model, const Operators& operators, const Node& node) {
  if (!has_onnx_operators(model) || operators.kind(node) != OperatorKind::reduction) return {};
  return numbers_of(model, node, "axes", 1).value_or(std::vector<double>());
}

// Pad lists the start of every axis and then every end. A convolution does the same, but leaves out
// the batch and the channels.
std::optional<std::vector<double>> spatial_padding(const Model& model, const Node& pad) {
  constexpr std::size_t kOuterAxes = 2;
  constexpr std::size_t kAxesOperand = 3;
  if (!has_onnx_operators(model) || pad.inputs.size() > kAxesOperand) return std::nullopt;
  const auto pads = numbers_of(model, pad, "pads", 1);
  const std::size_t rank = pads ? pads->size() / 2 : 0;
  if (!pads || rank <= kOuterAxes) return std::nullopt;
  std::vector<double> spatial;
  for (std::size_t i = 0; i < 2 * rank; ++i) {
    if (i % rank >= kOuterAxes) spatial.push_back((*pads)[i]);
  }
  return spatial;
}

std::vector<double> explicit_padding(const Model& model, const Node& node, std::size_t count) {
  return attribute_numbers(model, node, "pads").value_or(std::vector<double>(count));
}

bool pads_automatically(const Node& node) {
  const auto* mode = find<std::string_view>(node.attributes, "auto_pad");
  return mode != nullptr && *mode != "NOTSET";
}

bool swaps_last_two_axes(const Model& model, const Node& transpose) {
  auto order = attribute_numbers(model, transpose, "perm").value_or(std::vector<double>());
  if (order.size() < 2) return false;
  std::swap(order.back(), order[order.size() - 2]);
  return std::ranges::is_sorted(order);
}

std::optional<GemmParameters> gemm_parameters(const Model& model, const Node& node) {
  if (!has_onnx_operators(model)) return std::nullopt;
  const auto transposes = [&](std::size_t operand) {
    return attribute_number(model, node, kTransposeAttributes[operand]).value_or(0) != 0;
  };
  return GemmParameters{attribute_number(model, node, "alpha").value_or(1),
                        attribute_number(model, node, "beta").value_or(1),
                        {transposes(0), transposes(1)}};
}

std::optional<BiasOperands> bias_operands(const Model& model, const Node& node) {
  constexpr std::size_t kBias = 2;
  constexpr std::size_t kResidual = 3;
  if (!has_onnx_operators(model) || !takes_plain_weights(model, node)) return std::nullopt;
  return BiasOperands{node.inputs.size() > kBias ? node.inputs[kBias].value : ValueId::none,
                      node.inputs.size() > kResidual};
}

std::optional<double> quick_gelu_alpha(const Model& model, const Node& node) {
  constexpr double kDefaultAlpha = 1.702;
  if (!has_onnx_operators(model) || node.op != "QuickGelu") return std::nullopt;
  return attribute_number(model, node, "alpha").value_or(kDefaultAlpha);
}

bool variants_share_attributes(const Model& model, std::string_view canonical) {
  return has_onnx_operators(model) && canonical != "matmul";
}

bool is_rounded_up_group(const Node& fused, std::string_view attribute,
                         const AttributeValue& before, const AttributeValue& after) {
  constexpr std::int64_t kLargestChannelBlock = 16;
  const auto* groups = before.as<std::int64_t>();
  const auto* rounded = after.as<std::int64_t>();
  return attribute == "group" && pads_channels(fused) && groups != nullptr && rounded != nullptr &&
         *groups > 1 && *rounded > *groups && *rounded - *groups < kLargestChannelBlock;
}

bool names_tactic(std::string_view attribute) { return attribute.starts_with("Tactic"); }

}  // namespace irlens
