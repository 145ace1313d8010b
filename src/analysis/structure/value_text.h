#pragma once

#include <cstddef>
#include <string>

#include "irlens/model.h"

namespace irlens {

struct ValueStyle {
  std::size_t max_items = 64;  ///< Of a list. Of a tensor, never more than 64.
  bool compact = false;        ///< For pictures: short type names, few digits, no spaces.
  bool read_weights = false;   ///< Show a tensor's elements even if they are not in memory.
};

constexpr ValueStyle kWholeValue{.max_items = SIZE_MAX};
constexpr ValueStyle kCompactValue{.compact = true};

/// An attribute's value as one printable line.
void append_value(std::string& out, const Model& model, const AttributeValue& value,
                  const ValueStyle& style);
std::string value_text(const Model& model, const AttributeValue& value, const ValueStyle& style);

/// `[[0, 1], [2, 0]]`, or the first elements of a tensor that has too many. Throws Error, and
/// appends nothing, if they cannot be read.
void append_elements(std::string& out, const Model& model, TensorId id, const ValueStyle& style);

}  // namespace irlens
