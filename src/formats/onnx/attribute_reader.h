#pragma once

#include <functional>
#include <string_view>

#include "formats/onnx/context.h"

namespace irlens::onnx {

/// Reads a GraphProto that a node holds under the given name.
using SubgraphReader = std::function<AttributeValue(std::string_view name, std::string_view data)>;

/// Reads an AttributeProto of `node`, or a function's default where that is `none`.
Attribute read_attribute(Context& context, std::string_view data, NodeId node,
                         const SubgraphReader& read_subgraph);

/// What a Constant node with this attribute yields, or `none`.
TensorId constant_tensor(Builder& builder, const Attribute& attribute);

}  // namespace irlens::onnx
