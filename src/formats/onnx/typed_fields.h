#pragma once

#include <string>
#include <string_view>

#include "irlens/type.h"

namespace irlens::onnx {

/// Gathers a TensorProto's `float_data`, `int32_data` and the like into the form of `raw_data`.
std::string decode_typed_fields(std::string_view tensor, const Type& type);

}  // namespace irlens::onnx
