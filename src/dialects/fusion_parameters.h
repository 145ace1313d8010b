#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

// The parameters that an optimizer moves into a fused operator from the nodes around it. They are
// known for ONNX and ONNX Runtime; for other dialects the answers are empty.
namespace irlens {

struct NormalizationParameters {
  std::optional<double> epsilon;
  std::optional<double> first_axis;  ///< Of a layer normalization, which covers all later axes too.
};
NormalizationParameters normalization_parameters(const Model& model, const Operators& operators,
                                                 const Node& node);

/// Empty unless the node is a reduction over constant axes.
std::vector<double> reduced_axes(const Model& model, const Operators& operators, const Node& node);

/// The attributes of a convolution or a pooling that change when a Pad is fused into it.
constexpr std::array<std::string_view, 4> kPaddingAttributes = {"pads", "auto_pad", "padding",
                                                                "count_include_pad"};

/// What a Pad adds to the spatial axes, in the order of a convolution's `pads`.
std::optional<std::vector<double>> spatial_padding(const Model& model, const Node& pad);
/// The `pads` of a convolution or a pooling, or `count` zeros if it has none.
std::vector<double> explicit_padding(const Model& model, const Node& node, std::size_t count);
bool pads_automatically(const Node& node);

/// For a transposition: whether it exchanges the last two axes and no others.
bool swaps_last_two_axes(const Model& model, const Node& transpose);

constexpr std::array<std::string_view, 2> kTransposeAttributes = {"transA", "transB"};
constexpr std::array<std::string_view, 4> kGemmAttributes = {"alpha", "beta", "transA", "transB"};

/// `alpha * A * B + beta * C`, where A and B may be transposed first.
struct GemmParameters {
  double alpha = 1;
  double beta = 1;
  std::array<bool, 2> transposes{};
};
/// For any matrix product.
std::optional<GemmParameters> gemm_parameters(const Model& model, const Node& node);

/// What a convolution or a product adds to its result.
struct BiasOperands {
  ValueId bias = ValueId::none;
  bool has_residual = false;  ///< FusedConv adds a whole tensor, its fourth operand.
};
std::optional<BiasOperands> bias_operands(const Model& model, const Node& node);

/// The factor in `x * sigmoid(alpha * x)`, if the node is a QuickGelu.
std::optional<double> quick_gelu_alpha(const Model& model, const Node& node);

/// Whether all operators with this canonical name take the same attributes, as Conv and FusedConv
/// do. Gemm and MatMul do not.
bool variants_share_attributes(const Model& model, std::string_view canonical);

/// Whether an attribute changed only because `fused` rounds its groups up to whole channel blocks.
bool is_rounded_up_group(const Node& fused, std::string_view attribute,
                         const AttributeValue& before, const AttributeValue& after);

/// Whether the attribute identifies the kernel that TensorRT chose for a layer.
bool names_tactic(std::string_view attribute);

}  // namespace irlens
