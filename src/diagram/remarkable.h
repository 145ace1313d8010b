#pragma once

#include <string_view>

#include "irlens/model.h"

namespace irlens::diagram {

/// False for an attribute that says nothing a reader would not assume. `text` is its value as a
/// picture would show it.
bool is_remarkable(const Node& node, std::string_view name, std::string_view text);

}  // namespace irlens::diagram
