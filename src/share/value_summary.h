#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "irlens/attribute.h"
#include "model/attribute_lookup.h"

namespace irlens::share {

/// Counts what an attribute's value is made of, through all its lists and maps. A map's structural
/// entries are not counted.
struct ValueSummary {
  explicit ValueSummary(const AttributeValue& value);

  std::size_t items() const { return reals + integers + flags + texts; }
  /// True if it has only types, graphs, references, a few flags, or tensors. Tensors are filtered
  /// separately.
  bool has_no_numbers_or_text() const;
  /// True if it has only integers, flags and simple words, as sizes, modes and names do.
  bool is_plain() const { return reals == 0 && !has_free_text && !has_binary; }

  std::size_t reals = 0;
  std::size_t integers = 0;
  std::size_t flags = 0;
  std::size_t texts = 0;
  std::size_t longest_text = 0;
  bool has_free_text = false;  ///< A text has several lines, or a real number.
  bool has_binary = false;
  bool has_map = false;

 private:
  void add(const ValueSummary& part);
};

}  // namespace irlens::share
