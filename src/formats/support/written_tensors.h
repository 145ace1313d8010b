#pragma once

#include <optional>
#include <string_view>

#include "model/builder.h"

namespace irlens {

/// A constant whose elements a text spells out, such as `1.5` or `{ {1, 2}, {3, 4} }`. If they are
/// left out or do not fit the type, it has no values.
TensorId tensor_from_text(Builder& builder, const Type& type, std::string_view elements);

/// Like `tensor_from_text`, but empty unless the text gives all values.
std::optional<TensorId> parse_tensor_literal(Builder& builder, const Type& type,
                                             std::string_view elements);

/// A scalar that is one string.
TensorId text_tensor(Builder& builder, std::string_view text);

/// A weight that a text only names.
TensorId tensor_without_values(Builder& builder, const Type& type);

}  // namespace irlens
