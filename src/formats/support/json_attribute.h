#pragma once

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens {

/// Any JSON as an attribute's value. Throws Error if it nests too deeply.
AttributeValue json_attribute(Builder& builder, const Json& json, unsigned depth = 0);

}  // namespace irlens
