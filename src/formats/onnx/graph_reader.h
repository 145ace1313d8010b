#pragma once

#include <string_view>
#include <vector>

#include "formats/onnx/context.h"

namespace irlens::onnx {

/// Fills an added graph from a GraphProto. Protobuf merges a field that occurs more than once, so
/// it may come in parts.
void read_graph(Context& context, GraphId id, const std::vector<std::string_view>& parts);

/// Fills an added graph from a FunctionProto.
void read_function(Context& context, GraphId id, std::string_view data);

/// Reads an OperatorSetIdProto, as the domain with its version.
Attribute read_opset(Builder& builder, std::string_view data);

}  // namespace irlens::onnx
