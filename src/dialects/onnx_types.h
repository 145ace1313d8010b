#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "irlens/attribute.h"
#include "irlens/type.h"

// ONNX's TensorProto.DataType.
namespace irlens::dialects {

struct OnnxDataType {
  ElementType element;
  std::string_view spelling;
};

/// Empty for a number that irlens does not know.
std::optional<OnnxDataType> onnx_data_type(std::int64_t code);
/// `FLOAT` for float32.
std::string_view onnx_spelling(ElementType element);
/// For an attribute such as Cast's `to`, which holds a number or a name.
ElementType onnx_element_type(const AttributeValue& value);

}  // namespace irlens::dialects
