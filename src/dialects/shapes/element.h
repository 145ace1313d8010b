#pragma once

#include <optional>
#include <vector>

#include "irlens/type.h"
#include "model/size.h"

// Arithmetic on the elements of the small tensors that inference follows by value.
namespace irlens::dialects {

/// An integer, a Boolean as 0 or 1, a floating-point number, or unknown.
struct Element {
  Element() = default;
  Element(const Size& integer) : numerator(integer) {}
  Element(const Size& top, const Size& bottom) : numerator(top), denominator(bottom) {}
  static Element of_real(double number) {
    Element element;
    element.real = number;
    return element;
  }

  /// Unknown for a floating-point number.
  Size integer() const { return denominator.is(1) ? numerator : Size(); }
  bool operator==(const Element&) const = default;

  /// A floating-point number that is computed from symbolic sizes is kept as a fraction.
  Size numerator;
  Size denominator = 1;
  std::optional<double> real;
};

using Elements = std::vector<Element>;

bool is_floating(ElementType type);

/// In these, `type` is that of the operands. The result is unknown wherever rounding or overflow
/// could make a real run give another one.
Element add(const Element& a, const Element& b, ElementType type);
Element subtract(const Element& a, const Element& b, ElementType type);
Element multiply(const Element& a, const Element& b, ElementType type);
/// Integers round toward zero.
Element divide(const Element& a, const Element& b, ElementType type);
/// With the sign of the divisor, and of the dividend.
Element modulo(const Element& a, const Element& b, ElementType type);
Element remainder(const Element& a, const Element& b, ElementType type);
Element power(const Element& a, const Element& b, ElementType type);
Element minimum(const Element& a, const Element& b, ElementType type);
Element maximum(const Element& a, const Element& b, ElementType type);
Element less(const Element& a, const Element& b, ElementType type);
Element equal(const Element& a, const Element& b, ElementType type);
Element round_down(const Element& a, ElementType type);
Element round_up(const Element& a, ElementType type);
Element round_to_even(const Element& a, ElementType type);
Element square_root(const Element& a, ElementType type);
Element convert(const Element& a, ElementType from, ElementType to);

/// 1 if `a < b` and 0 if not, as an expression if that depends on the symbols.
Size is_less(const Size& a, const Size& b);
/// `condition` is 0 or 1.
Size choose(const Size& condition, const Size& if_true, const Size& if_false);
Element choose(const Size& condition, const Element& if_true, const Element& if_false);

}  // namespace irlens::dialects
