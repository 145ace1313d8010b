#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace irlens {

struct Polynomial;

/// An integer: a number, an expression over symbols such as `(height + 1) // 2`, or unknown.
///
/// Expressions are kept in a normal form, so that `==` finds most that are equal. Arithmetic gives
/// an unknown result if an operand is unknown, if a number overflows 64 bits, or if the expression
/// would grow past kMaxExpressionSize. An expression lives as long as its symbols' SymbolTable.
class Size {
 public:
  Size() = default;
  template <std::integral Integer>
  Size(Integer number) : constant_(static_cast<std::int64_t>(number)), is_known_(true) {}
  Size(std::optional<std::int64_t> number) : constant_(number.value_or(0)), is_known_(number) {}
  Size(const Polynomial* variable_part, std::int64_t constant)
      : variable_part_(variable_part), constant_(constant), is_known_(true) {}

  bool is_known() const { return is_known_; }
  bool is_symbolic() const { return variable_part_ != nullptr; }
  std::optional<std::int64_t> number() const {
    return is_known_ && !is_symbolic() ? std::optional(constant_) : std::nullopt;
  }
  /// Whether both are known to be the same. Unlike `==`, it is false for two unknown sizes.
  bool is(const Size& other) const { return is_known_ && *this == other; }
  bool operator==(const Size&) const = default;

  /// Whether it has a symbol whose value only a run can tell.
  bool depends_on_data() const;
  /// Whether it has a symbol that stands for an element of a tensor, and not for a size.
  bool has_element_symbol() const;

  const Polynomial* variable_part() const { return variable_part_; }
  std::int64_t constant() const { return constant_; }

 private:
  const Polynomial* variable_part_ = nullptr;
  std::int64_t constant_ = 0;
  bool is_known_ = false;
};

using Sizes = std::vector<Size>;

/// The most symbols and operators that an expression may have when it is written out.
constexpr std::size_t kMaxExpressionSize = 400;

struct SizeHash {
  std::size_t operator()(const Size& size) const;
};

Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator-(const Size& a);
Size operator*(const Size& a, const Size& b);
Size product(const Sizes& sizes);

/// Python's `//` and `%`.
Size floor_div(const Size& a, const Size& b);
Size floor_mod(const Size& a, const Size& b);
Size ceil_div(const Size& a, const Size& b);
/// C's `/`, which rounds toward zero.
Size trunc_div(const Size& a, const Size& b);
Size min(const Size& a, const Size& b);
Size max(const Size& a, const Size& b);

/// The greatest common divisor of its coefficients and its constant. 0 for an unknown size.
std::int64_t content_of(const Size& size);

/// The same size, simplified again with what has been assumed since it was made.
Size refined(const Size& size);

/// These are true only if it holds for every value that the symbols can take.
bool is_at_least(const Size& a, const Size& b);
bool is_different(const Size& a, const Size& b);

/// The names of its symbols, in alphabetical order.
std::vector<std::string> symbols_in(const Size& size);

/// In Python's syntax, or `?`.
std::string to_string(const Size& size);
/// `[batch,3,224]`
std::string to_string(const Sizes& sizes);

}  // namespace irlens
