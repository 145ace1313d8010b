#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/builder.h"

// Tensor types as PyTorch and XLA print them. All text that is given here must be a copy.
namespace irlens {

/// For `Float`, `f32`, `s64`, `i64` or `float32`, and sizes such as `2`, `?` and `2*s0`.
Type written_type(Builder& builder, std::string_view element,
                  std::span<const std::string_view> sizes);

/// For `f32[2,3]`, whatever follows the bracket. An unknown type for any other text.
Type parse_shape(Builder& builder, std::string_view text);

/// `Float`. Empty if PyTorch has no such type.
std::string_view torch_spelling(ElementType element);

/// What a sequence of these holds.
Type sequence_of(Builder& builder, const std::vector<Type>& items);

}  // namespace irlens
