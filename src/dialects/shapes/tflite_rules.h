#pragma once

#include <string_view>

#include "dialects/shapes/shape_call.h"

// The tables of TFLite's shape rules. A file states every element type, so rules give only sizes.
namespace irlens::dialects::tflite_rules {

extern const ShapeTable kIndexing;
extern const ShapeTable kLayers;
extern const ShapeTable kLayout;

/// For Dialect::find_shape_rule.
const ShapeRow* find_rule(std::string_view name);

/// Applies the rule of an ONNX operator that takes the same operands.
void as_in_onnx(ShapeCall& call, std::string_view op);
bool is_set(const ShapeCall& call, std::string_view option);
/// The axis that an operand holds. Missing if its value or the rank is unknown.
std::optional<std::size_t> axis_in(ShapeCall& call, std::size_t operand, const Inferred& tensor);

}  // namespace irlens::dialects::tflite_rules
