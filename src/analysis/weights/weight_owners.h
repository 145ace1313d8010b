#pragma once

#include <span>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens {

/// By TensorId: the first of these nodes that computes with the tensor, under any of its names.
/// Aliases, transposes, casts and dequantize nodes only forward a weight, together with their own
/// constants, and so do nodes that pass it to a subgraph. If no node computes with it, the owner is
/// the first node that reads it, or else `none`.
std::vector<NodeId> weight_owners(const Model& model, const Operators& operators,
                                  std::span<const NodeId> nodes);

/// Whether the node has weights of which the file says nothing, or no size.
bool hides_weights(const Model& model, const Operators& operators, const Node& node);

}  // namespace irlens
