#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "irlens/model.h"

namespace irlens::onnx {

/// Names the inputs of the standard operators that often take constants. Files do not store them.
void name_operands(std::string_view op, std::int64_t opset, std::span<Operand> inputs);

}  // namespace irlens::onnx
