#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "irlens/ids.h"
#include "irlens/type.h"

namespace irlens {

struct Attribute;
struct AttributeValue;

struct List {
  std::span<const AttributeValue> items;
};

struct Map {
  std::span<const Attribute> entries;
};

/// Text that is printed without quotes, such as an enum's member or a Python expression.
struct Verbatim {
  std::string_view text;
};

/// Inside a function, a reference to the attribute of this name that the calling node passes.
struct Reference {
  std::string_view name;
};

/// Strings are bytes and need not be UTF-8. `float` stays apart from `double` so that it prints as
/// 0.1 and not as 0.10000000149011612.
struct AttributeValue
    : std::variant<std::monostate, bool, std::int64_t, float, double, std::string_view, Verbatim,
                   Reference, List, Map, const Type*, TensorId, GraphId> {
  using variant::variant;

  /// Null if the value is of another kind.
  template <class T>
  const T* as() const {
    return std::get_if<T>(this);
  }
};

struct Attribute {
  std::string_view name;
  AttributeValue value;
};

using Attributes = std::span<const Attribute>;

/// The last attribute of that name, or null if there is none or it is not a `T`.
template <class T>
const T* find(Attributes attributes, std::string_view name) {
  const T* found = nullptr;
  for (const Attribute& attribute : attributes) {
    if (attribute.name == name) found = attribute.value.as<T>();
  }
  return found;
}

}  // namespace irlens
