#include "share/value_summary.h"

#include <algorithm>

#include "dialects/structural_attributes.h"
#include "share/free_text.h"
#include "share/structure.h"

namespace irlens::share {

ValueSummary::ValueSummary(const AttributeValue& value) {
  if (const auto* list = value.as<List>()) {
    for (const AttributeValue& item : list->items) add(ValueSummary(item));
  } else if (const auto* map = value.as<Map>()) {
    has_map = true;
    for (const Attribute& entry : map->entries) {
      const ValueSummary part(entry.value);
      if (!part.is_plain() || !is_structural_attribute(entry.name)) add(part);
    }
  } else if (const auto text = text_in(value)) {
    texts = 1;
    longest_text = text->size();
    has_free_text = text->find('\n') != std::string_view::npos || holds_fraction(*text);
    has_binary = is_binary(*text);
  } else if (value.as<float>() != nullptr || value.as<double>() != nullptr) {
    reals = 1;
  } else if (value.as<std::int64_t>() != nullptr) {
    integers = 1;
  } else if (value.as<bool>() != nullptr) {
    flags = 1;
  }
}

bool ValueSummary::has_no_numbers_or_text() const {
  return !has_map && items() == flags && flags <= kFewNumbers;
}

void ValueSummary::add(const ValueSummary& part) {
  reals += part.reals;
  integers += part.integers;
  flags += part.flags;
  texts += part.texts;
  longest_text = std::max(longest_text, part.longest_text);
  has_free_text = has_free_text || part.has_free_text;
  has_binary = has_binary || part.has_binary;
  has_map = has_map || part.has_map;
}

}  // namespace irlens::share
