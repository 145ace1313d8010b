#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "irlens/type.h"

namespace irlens {

enum class Encoding : std::uint8_t {
  none,
  boolean,
  signed_integer,
  unsigned_integer,
  floating,
  complex,
  string
};

struct ElementTraits {
  std::string_view name;
  std::string_view short_name;  ///< For pictures: `f32`.
  unsigned bits;                ///< 0 for strings and unknown types.
  Encoding encoding;
};

const ElementTraits& traits(ElementType element);
std::optional<ElementType> element_type_named(std::string_view name);

/// The element type's name, or `unknown(99)`.
std::string element_name(const Type& type);

/// A short form of to_string, such as `f32[1,3]`.
std::string short_type_name(const Type& type);

/// The number that a floating-point bit pattern stands for.
double decode_float(ElementType element, std::uint64_t bits);

/// The bit pattern of the nearest representable number. The type must be a signed floating-point
/// type of at least 8 bits.
std::uint64_t encode_float(ElementType element, double number);

}  // namespace irlens
