#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "formats/support/json.h"
#include "model/builder.h"

namespace irlens::torch_export {

/// Appends the names of the values that an Argument is or holds. A `None` in a list of optional
/// tensors gives an empty name.
void collect_references(const Json& argument, std::vector<std::string_view>& names);

/// An Argument as an attribute. Empty if it is only tensors or one symbol, which operands show.
std::optional<AttributeValue> literal_of(Builder& builder, const Json& argument);

/// Whether one of a node's `inputs` is passed by keyword. Early files do not say, so theirs all
/// count as positional.
bool is_keyword(const Json& input);

}  // namespace irlens::torch_export
