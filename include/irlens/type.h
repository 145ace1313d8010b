#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace irlens {

enum class ElementType : std::uint8_t {
  unknown,
  boolean,
  int2,
  int4,
  int8,
  int16,
  int32,
  int64,
  uint2,
  uint4,
  uint8,
  uint16,
  uint32,
  uint64,
  float4e2m1,
  float6e2m3,
  float6e3m2,
  float8e4m3fn,
  float8e4m3fnuz,
  float8e5m2,
  float8e5m2fnuz,
  float8e8m0,
  bfloat16,
  float16,
  float32,
  float64,
  complex64,
  complex128,
  string,
  int48,
  mxint8,  ///< Shown as the integers that are stored.
  complex32,
};

/// One axis of a shape: a number, a symbol such as `batch` or `2*s0`, or neither.
struct Dim {
  enum class Kind : std::uint8_t { unknown, number, symbol };

  Kind kind = Kind::unknown;
  std::int64_t size = 0;
  std::string_view symbol;

  static Dim of(std::int64_t size) { return {Kind::number, size, {}}; }
  static Dim named(std::string_view symbol) { return {Kind::symbol, 0, symbol}; }
  /// Some producers write -1 for a size that they do not know.
  bool is_static() const { return kind == Kind::number && size >= 0; }
};

struct Type {
  enum class Kind : std::uint8_t { unknown, tensor, sparse, sequence, map, optional, opaque };

  Kind kind = Kind::unknown;
  ElementType element = ElementType::unknown;  ///< For a map, the type of its keys.
  bool ranked = false;                         ///< A scalar is ranked and has no dims.
  std::string_view spelling;  ///< The element type or opaque type as the file spells it.
  std::span<const Dim> dims;
  std::span<const Type> children;  ///< What a sequence, map or optional holds.

  bool known() const { return kind != Kind::unknown; }
  /// Empty unless every size is static and their product fits.
  std::optional<std::uint64_t> element_count() const;
  /// The size of the packed elements. Empty for strings and wherever something is unknown.
  std::optional<std::uint64_t> byte_size() const;
};

/// `float32`, `bool`, `int4`...
std::string_view to_string(ElementType element);

/// `float32[N,?,3]`, `int64[]` (a scalar), `float32[*]` (unranked), `sequence<bool[2]>`, or `?`.
std::string to_string(const Type& type);

}  // namespace irlens
