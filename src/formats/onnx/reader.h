#pragma once

#include <string_view>

#include "formats/input.h"

namespace irlens::onnx {

/// Whether the bytes are a ModelProto, or the start of one.
bool recognises(std::string_view bytes);

Model read(const Input& input);

}  // namespace irlens::onnx
