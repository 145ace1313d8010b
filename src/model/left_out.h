#pragma once

#include <string_view>

#include "irlens/model.h"

// Placeholders for the values that a page, a bundle or a redacted snapshot leaves out. Such a value
// is unknown: it equals nothing, not even another placeholder, and never counts as a default.
namespace irlens {

/// Replaces the value of an attribute or of metadata (as Verbatim), or a part of a text.
constexpr std::string_view kLeftOutMark = "<left out>";

/// The model's metadata has this flag if it was redacted.
constexpr std::string_view kRedactedKey = "redacted";
/// The model's metadata has this flag if it is a merged diff whose changes were redacted.
constexpr std::string_view kRedactedChangesKey = "redacted_changes";

/// Whether the value, or any part of it, was left out. Tensors are not looked into.
bool is_left_out(const AttributeValue& value);

bool is_redacted(const Model& model);

}  // namespace irlens
