#pragma once

#include <string_view>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens::diagram {

/// Whether an attribute gets a row in a box. False for bookkeeping attributes, and for usual
/// values such as a stride of 1. `text` is the value in compact form.
bool is_worth_showing(const Operators& operators, const Node& node, const Attribute& attribute,
                      std::string_view text);

}  // namespace irlens::diagram
