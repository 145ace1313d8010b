#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/builder.h"

namespace irlens::lazy {

/// One type for each result: `[Float[2], Long[2]]` in PyTorch, `(f32[2]{0}, s64[])` in XLA. The
/// text must be a copy.
std::vector<Type> parse_shapes(Builder& builder, std::string_view text);

/// `Float[2,3]`
std::string shape_text(const Type& type);

}  // namespace irlens::lazy
