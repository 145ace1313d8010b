#pragma once

#include <string>
#include <string_view>

// Text as Python prints and handles it.
namespace irlens::polygraphy {

/// `repr` of a string.
std::string repr(std::string_view text);

constexpr int kFloat16Digits = 11;  ///< The bits of a float16's significand.

/// A number as `digits[0].digits[1:]` times ten to the exponent.
struct Decimal {
  bool negative = false;
  std::string digits;
  int exponent = 0;

  /// Takes what printf's `%e` writes.
  static Decimal parse(std::string_view scientific);
  /// The fewest digits that tell the number from its neighbours in a float of so many bits.
  static Decimal shortest(double number, unsigned bits);

  /// With a point, but no zero after it.
  std::string positional() const;
  /// `e+05`
  std::string exponent_text(std::size_t least_digits = 2) const;
};

/// `str` of a Python float, or of a NumPy scalar of so many bits.
std::string float_text(double number, unsigned bits = 64);

/// `str.strip()`.
std::string_view strip(std::string_view text);

/// Appends `separator.join(text.splitlines())`.
void append_lines(std::string& out, std::string_view text, std::string_view separator);

}  // namespace irlens::polygraphy
