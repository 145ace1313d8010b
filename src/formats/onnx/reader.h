#pragma once

#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens::onnx {

/// Whether the bytes are a ModelProto, or the start of one.
bool recognises(std::string_view bytes);

Builder read(const Input& input);

/// Whether the model was read from an ONNX file, whose bytes can then be copied. A snapshot of an
/// ONNX model was not.
bool has_original_file(const Model& model);

}  // namespace irlens::onnx
