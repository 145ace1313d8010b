#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

// How each dialect says what a fused operator does besides its main job.
namespace irlens {

/// An elementwise activation function, in a form that all dialects share.
struct Activation {
  /// A canonical name, or empty for no activation. Relu, Relu6 and the like are a `clamp`.
  std::string name;
  std::vector<float> parameters;  ///< Empty where they are not known.

  /// This activation followed by `next`, if the two combine into a single activation.
  std::optional<Activation> then(const Activation& next) const;
  bool agrees_with(const Activation& other) const;
};

/// `none`, `relu`, `clamp(0, 6)`, `leaky_relu(0.1)`
std::string to_string(const Activation& activation);

/// The numbers of an attribute of that name, or else of a constant operand.
std::optional<std::vector<double>> numbers_of(const Model& model, const Node& node,
                                              std::string_view attribute, std::size_t operand);

/// Whether a compiler may well make this operator out of several simpler ones. It is a guess for
/// unknown operators, and only for choosing which nodes to pair.
bool may_be_fusion(const Operators& operators, const Node& node);

/// The graph of the nodes that a fusion runs as one kernel, or `none`.
GraphId fused_body(const Node& node);

/// What a node that is only an activation computes. Empty if that is not known.
std::optional<Activation> activation_of(const Model& model, const Operators& operators,
                                        const Node& node);

/// What a convolution, a product or the like applies to its result. Empty if that is not known.
std::optional<Activation> fused_activation_of(const Model& model, const Node& node);

/// Whether the attribute describes the fused activation, or only the memory layout.
bool is_fusion_attribute(std::string_view name);

/// Whether it takes its weights as the plain operator does, and not packed or reordered.
bool takes_plain_weights(const Model& model, const Node& node);

/// Whether it keeps its channels in blocks, which reorders its weights and rounds up the groups of
/// a depthwise convolution.
bool pads_channels(const Node& node);

/// For an operator that is or ends in a Gelu, whether that is the approximation by tanh.
std::optional<bool> approximates_gelu(const Model& model, const Node& node);

}  // namespace irlens
