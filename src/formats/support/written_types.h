#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/builder.h"

// Tensor types as PyTorch and XLA print them. All text that is passed in must have been copied with
// Builder::copy.
namespace irlens {

/// For `Float`, `f32`, `s64`, `i64` or `float32`, and sizes such as `2`, `?` and `2*s0`.
Type type_from_text(Builder& builder, std::string_view element,
                    std::span<const std::string_view> sizes);

/// For `f32[2,3]`, whatever follows the bracket. An unknown type for any other text.
Type parse_shape(Builder& builder, std::string_view text);

/// `Float`. Empty if PyTorch has no such type.
std::string_view torch_spelling(ElementType element);

/// The type of a sequence with these items.
Type sequence_of(Builder& builder, const std::vector<Type>& items);

}  // namespace irlens
