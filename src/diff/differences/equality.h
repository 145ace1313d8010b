#pragma once

#include "irlens/model.h"

// Exact comparisons of types and attribute values. They know nothing of operators or of matching.
namespace irlens::diffing {

bool have_equal_shapes(const Type& a, const Type& b);

/// Symbols must have the same names. How a file spells a known element type does not count.
bool are_equal_types(const Type& a, const Type& b);

/// Two numbers of one type and with the same bits.
bool are_identical_numbers(const AttributeValue& a, const AttributeValue& b);

/// An integer and a real number of the same value, in either order, such as 2 and 2.0.
bool is_same_number_retyped(const AttributeValue& a, const AttributeValue& b);

/// Tensors are compared by their types only. 2 and 2.0 are not equal.
bool are_equal_values(const Model& model_a, const AttributeValue& a, const Model& model_b,
                      const AttributeValue& b);

}  // namespace irlens::diffing
