#pragma once

#include <cstdint>
#include <string_view>

#include "model/builder.h"

namespace irlens::onnx {

/// For a TensorProto.DataType number.
ElementType element_type(std::int64_t code);

/// Sets a type's element and spelling.
void set_element(Builder& builder, Type& type, std::int64_t code);

/// Reads a TypeProto.
Type read_type(Builder& builder, std::string_view data, unsigned depth = 0);

}  // namespace irlens::onnx
