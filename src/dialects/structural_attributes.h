#pragma once

#include <string_view>

#include "irlens/model.h"

// Which attributes describe a model's structure, which training does not change. They are told by
// name alone, so that the answer also holds for operators that no table knows.
namespace irlens {

/// Whether an attribute or operand of this name holds sizes, axes, a mode or a type.
bool is_structural_attribute(std::string_view name);

/// Whether it holds real numbers that are chosen and not trained, as `epsilon` does.
bool is_real_hyperparameter(std::string_view name);

/// True for ONNX-ML's trees, linear models, scalers and encoders, which have no other weights.
bool keeps_weights_in_attributes(const Node& node);

}  // namespace irlens
