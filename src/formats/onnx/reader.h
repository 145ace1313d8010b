#pragma once

#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens::onnx {

/// Whether the bytes are a ModelProto, or the start of one.
bool recognises(std::string_view bytes);

Builder read(const Input& input);

}  // namespace irlens::onnx
