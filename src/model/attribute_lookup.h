#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "irlens/attribute.h"

namespace irlens {

/// The first entry of that name, whatever its kind, or null.
inline const AttributeValue* entry_named(Attributes entries, std::string_view name) {
  const auto found = std::ranges::find(entries, name, &Attribute::name);
  return found == entries.end() ? nullptr : &found->value;
}

/// The text of a string or of a Verbatim. Empty for any other kind of value.
inline std::optional<std::string_view> text_in(const AttributeValue& value) {
  if (const auto* text = value.as<std::string_view>()) return *text;
  if (const auto* words = value.as<Verbatim>()) return words->text;
  return std::nullopt;
}

}  // namespace irlens
