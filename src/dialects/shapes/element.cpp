#include "dialects/shapes/element.h"

#include <bit>
#include <cmath>
#include <functional>

#include "model/element_type.h"

namespace irlens::dialects {
namespace {

// Doubles hold every integer up to here.
constexpr double kLargestExactInteger = 0x1p53;
// With a longer fraction than this, a product with a size is no longer exact in float32.
constexpr std::int64_t kLargestExactDenominator = 256;

Element rounded(double number, ElementType type) {
  if (type == ElementType::float64) return Element::of_real(number);
  if (type == ElementType::float32) return Element::of_real(static_cast<float>(number));
  // Runtimes differ in the precision in which they compute narrower types.
  if (type != ElementType::float16 && type != ElementType::bfloat16) return {};
  return decode_float(type, encode_float(type, number)) == number ? Element::of_real(number)
                                                                  : Element();
}

// Empty if the number does not fit the type.
Element wrapped(const Size& integer, ElementType type) {
  const ElementTraits& about = traits(type);
  const bool is_unsigned = about.encoding == Encoding::unsigned_integer;
  const std::optional<std::int64_t> number = integer.number();
  if (!number)
    return about.bits >= 32 && (!is_unsigned || is_at_least(integer, 0)) ? integer : Size();
  if (is_unsigned && *number < 0) return {};
  const auto magnitude = static_cast<std::uint64_t>(*number < 0 ? ~*number : *number);
  return std::bit_width(magnitude) + (is_unsigned ? 0U : 1U) <= about.bits ? integer : Size();
}

Element as_fraction(const Element& a) {
  if (!a.real) return a;
  for (std::int64_t denominator = 1; denominator <= kLargestExactDenominator; denominator *= 2) {
    const double numerator = *a.real * static_cast<double>(denominator);
    if (std::abs(numerator) < kLargestExactInteger && numerator == std::floor(numerator))
      return {static_cast<std::int64_t>(numerator), denominator};
  }
  return {};
}

// A fraction such as n/7 was rounded in the real run. That does not change the integers around it,
// but a product could carry the error across one.
bool is_exact(const Element& fraction) {
  const std::int64_t denominator = fraction.denominator.number().value_or(0);
  return denominator > 0 && denominator <= kLargestExactDenominator &&
         std::has_single_bit(static_cast<std::uint64_t>(denominator));
}

Element fraction(const Size& numerator, const Size& denominator, ElementType type) {
  if (!is_at_least(denominator, 1))
    return is_at_least(-1, denominator) ? fraction(-numerator, -denominator, type) : Element();
  if (numerator.number() && denominator.number()) {
    return rounded(
        static_cast<double>(numerator.constant()) / static_cast<double>(denominator.constant()),
        type);
  }
  if (type != ElementType::float32 && type != ElementType::float64) return {};
  const Size whole = floor_div(numerator, denominator);
  return (whole * denominator).is(numerator) ? Element(whole) : Element(numerator, denominator);
}

// Both numerators over one denominator. Unknown if both fractions were rounded.
struct Comparable {
  Comparable(const Element& first, const Element& second) {
    const Element x = as_fraction(first);
    const Element y = as_fraction(second);
    if (!is_exact(x) && !is_exact(y)) return;
    a = x.numerator * y.denominator;
    b = y.numerator * x.denominator;
    denominator = x.denominator * y.denominator;
  }

  Size a;
  Size b;
  Size denominator;
};

template <class OnReals, class OnSizes>
Element combine(const Element& a, const Element& b, ElementType type, OnReals on_reals,
                OnSizes on_sizes) {
  if (!is_floating(type)) return wrapped(on_sizes(a.integer(), b.integer()), type);
  if (a.real && b.real) return rounded(on_reals(*a.real, *b.real), type);
  const Comparable both(a, b);
  return fraction(on_sizes(both.a, both.b), both.denominator, type);
}

Size trunc_mod(const Size& a, const Size& b) { return a - b * trunc_div(a, b); }

}  // namespace

bool is_floating(ElementType type) { return traits(type).encoding == Encoding::floating; }

Element add(const Element& a, const Element& b, ElementType type) {
  return combine(a, b, type, std::plus(), std::plus());
}

Element subtract(const Element& a, const Element& b, ElementType type) {
  return combine(a, b, type, std::minus(), std::minus());
}

Element multiply(const Element& a, const Element& b, ElementType type) {
  if (!is_floating(type)) return wrapped(a.integer() * b.integer(), type);
  if (a.real && b.real) return rounded(*a.real * *b.real, type);
  if (a.real == 1.0 || b.real == 1.0) return a.real ? b : a;
  const Element x = as_fraction(a);
  const Element y = as_fraction(b);
  if (!is_exact(x) || !is_exact(y)) return {};
  return fraction(x.numerator * y.numerator, x.denominator * y.denominator, type);
}

Element divide(const Element& a, const Element& b, ElementType type) {
  if (!is_floating(type)) return wrapped(trunc_div(a.integer(), b.integer()), type);
  if (a.real && b.real) return *b.real == 0 ? Element() : rounded(*a.real / *b.real, type);
  const Element x = as_fraction(a);
  const Element y = as_fraction(b);
  if (!is_exact(x) || !is_exact(y)) return {};
  return fraction(x.numerator * y.denominator, x.denominator * y.numerator, type);
}

Element modulo(const Element& a, const Element& b, ElementType type) {
  return is_floating(type) ? Element() : wrapped(floor_mod(a.integer(), b.integer()), type);
}

Element remainder(const Element& a, const Element& b, ElementType type) {
  return combine(a, b, type, [](double x, double y) { return std::fmod(x, y); }, trunc_mod);
}

Element power(const Element& a, const Element& b, ElementType type) {
  constexpr std::int64_t kLargestExponent = 64;
  if (b.real == 0.5) return square_root(a, type);
  const std::int64_t exponent = as_fraction(b).integer().number().value_or(-1);
  if (exponent < 0 || exponent > kLargestExponent) return {};
  // `pow` is exact only where the result is.
  const Size result = product(Sizes(static_cast<std::size_t>(exponent), as_fraction(a).integer()));
  return is_floating(type) ? fraction(result, 1, type) : wrapped(result, type);
}

Element minimum(const Element& a, const Element& b, ElementType type) {
  return combine(a, b, type, [](double x, double y) { return std::min(x, y); }, min);
}

Element maximum(const Element& a, const Element& b, ElementType type) {
  return combine(a, b, type, [](double x, double y) { return std::max(x, y); }, max);
}

Element less(const Element& a, const Element& b, ElementType /*type*/) {
  if (a.real && b.real) return Size(*a.real < *b.real);
  const Comparable both(a, b);
  return is_less(both.a, both.b);
}

Element equal(const Element& a, const Element& b, ElementType /*type*/) {
  if (a.real && b.real) return Size(*a.real == *b.real);
  const Comparable both(a, b);
  if (is_different(both.a, both.b)) return Size(0);
  return Size(1) - is_less(both.a, both.b) - is_less(both.b, both.a);
}

Element round_down(const Element& a, ElementType type) {
  if (a.real) return Element::of_real(std::floor(*a.real));
  return is_floating(type) ? fraction(floor_div(a.numerator, a.denominator), 1, type) : a;
}

Element round_up(const Element& a, ElementType type) {
  if (a.real) return Element::of_real(std::ceil(*a.real));
  return is_floating(type) ? fraction(ceil_div(a.numerator, a.denominator), 1, type) : a;
}

Element round_to_even(const Element& a, ElementType /*type*/) {
  return a.real ? Element::of_real(std::nearbyint(*a.real)) : a.integer();
}

Element square_root(const Element& a, ElementType type) {
  return a.real && *a.real >= 0 ? rounded(std::sqrt(*a.real), type) : Element();
}

Element convert(const Element& a, ElementType from, ElementType to) {
  if (from == to) return a;
  if (to == ElementType::boolean) return Size(1) - equal(a, Size(0), from).integer();
  if (is_floating(to)) {
    if (a.real) return rounded(*a.real, to);
    // float32 cannot be widened to the fraction that it approximates.
    return to == ElementType::float64 && !is_exact(a) ? Element()
                                                      : fraction(a.numerator, a.denominator, to);
  }
  const Encoding encoding = traits(to).encoding;
  if (encoding != Encoding::signed_integer && encoding != Encoding::unsigned_integer) return {};
  if (!a.real) return wrapped(trunc_div(a.numerator, a.denominator), to);
  return std::abs(*a.real) < kLargestExactInteger ? wrapped(static_cast<std::int64_t>(*a.real), to)
                                                  : Element();
}

Size is_less(const Size& a, const Size& b) {
  if (is_at_least(a, b)) return 0;
  if (a.number() && b.number()) return 1;
  return min(max(b - a, 0), 1);
}

Size choose(const Size& condition, const Size& if_true, const Size& if_false) {
  if (condition.is(1) || if_true == if_false) return if_true;
  return condition.is(0) ? if_false : if_false + condition * (if_true - if_false);
}

Element choose(const Size& condition, const Element& if_true, const Element& if_false) {
  if (condition.is(1) || if_true == if_false) return if_true;
  return condition.is(0) ? if_false : choose(condition, if_true.integer(), if_false.integer());
}

}  // namespace irlens::dialects
