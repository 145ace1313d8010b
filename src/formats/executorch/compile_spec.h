#pragma once

#include <string_view>

#include "model/builder.h"

namespace irlens::executorch {

/// A compile spec's value: its text, or else a tensor of its bytes.
AttributeValue compile_spec_value(Builder& builder, std::string_view bytes);

}  // namespace irlens::executorch
