#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/size.h"

// The normal form behind Size: a polynomial with integer coefficients over atoms. Polynomials and
// atoms are interned, so equal ones have one address. Only the files of Size include this.
namespace irlens {

class SymbolTable;

/// The smallest and largest 64-bit integers stand for infinity.
struct Interval {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
};

/// What a symbol stands for. Each is less predictable than the one before.
enum class SymbolKind : std::uint8_t {
  input_size,
  data_size,  ///< A size that depends on data, such as the count that NonZero gives.
  element,    ///< An element of a tensor, which may be negative.
};

/// A symbol, or an operation that polynomials cannot express.
struct Atom {
  enum class Kind : std::uint8_t { symbol, floor_div, min, max };

  Kind kind = Kind::symbol;
  Size a;
  Size b;
  std::string name;
  SymbolKind symbols = SymbolKind::input_size;  ///< The least predictable symbol in it.
  std::size_t written_size = 1;
  std::size_t number = 0;  ///< In order of creation, which is the order of factors.
  mutable Interval assumed;
};

/// A coefficient times a product of atoms.
struct Term {
  static constexpr std::size_t kMaxDegree = 8;

  std::int64_t coefficient = 1;
  std::size_t degree = 0;
  std::array<const Atom*, kMaxDegree> atoms{};

  std::span<const Atom* const> factors() const { return {atoms.data(), degree}; }
  bool operator==(const Term&) const = default;
};

using Terms = std::vector<Term>;

/// A sum of terms, none of them constant or zero, in descending graded lexicographic order.
struct Polynomial {
  Terms terms;
  SymbolTable* table = nullptr;
  SymbolKind symbols = SymbolKind::input_size;
  std::size_t written_size = 0;
  std::size_t number = 0;  ///< In order of creation.
  mutable Interval assumed;
};

/// The terms of a known size, with its constant last unless that is 0.
Terms terms_of(const Size& size);
/// The sum of terms in any order.
Size sum_of(SymbolTable& table, Terms terms);
/// The atom, if the size is exactly one atom plus a constant.
const Atom* only_atom(const Size& size);

/// Bounds by interval arithmetic. They are safe but not always tight.
Interval bounds_of(const Size& size);

}  // namespace irlens
