#include "diff/differences/equality.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "analysis/structure/value_text.h"
#include "base/overloaded.h"
#include "base/unicode.h"

namespace irlens::diffing {
namespace {

std::optional<double> real_in(const AttributeValue& value) {
  if (const auto* number = value.as<float>()) return *number;
  if (const auto* number = value.as<double>()) return *number;
  return std::nullopt;
}

// The two zeros differ, and two NaNs do not.
bool are_equal_reals(double a, double b) {
  return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
}

// A text format holds the float 0.1 as the digits 0.1, which are then read as a double.
bool is_widened(float narrow, double wide) {
  const auto shortest_digits = [](auto number) {
    std::array<char, 32> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size(), number,
                  std::chars_format::scientific);
    return digits;
  };
  return are_equal_reals(narrow, wide) || shortest_digits(narrow) == shortest_digits(wide);
}

// Where a reader kept a file's text as it is, that text may spell a value of any kind.
bool is_spelling_of(Verbatim text, const Model& model, const AttributeValue& value) {
  return printable(text.text) == value_text(model, value, kWholeValue);
}

}  // namespace

bool have_equal_shapes(const Type& a, const Type& b) {
  return a.ranked == b.ranked && std::ranges::equal(a.dims, b.dims, [](const Dim& x, const Dim& y) {
           return x.kind == y.kind && x.symbol == y.symbol &&
                  (x.kind != Dim::Kind::number || x.size == y.size);
         });
}

bool are_equal_types(const Type& a, const Type& b) {
  const bool needs_spelling = a.element == ElementType::unknown || a.kind == Type::Kind::opaque;
  return a.kind == b.kind && a.element == b.element &&
         (!needs_spelling || a.spelling == b.spelling) && have_equal_shapes(a, b) &&
         std::ranges::equal(a.children, b.children, are_equal_types);
}

bool are_identical_numbers(const AttributeValue& a, const AttributeValue& b) {
  if (a.index() != b.index()) return false;
  if (const auto* number = a.as<std::int64_t>()) return *number == *b.as<std::int64_t>();
  if (const auto* number = a.as<float>())
    return std::bit_cast<std::uint32_t>(*number) == std::bit_cast<std::uint32_t>(*b.as<float>());
  const auto* number = a.as<double>();
  return number != nullptr &&
         std::bit_cast<std::uint64_t>(*number) == std::bit_cast<std::uint64_t>(*b.as<double>());
}

bool is_same_number_retyped(const AttributeValue& a, const AttributeValue& b) {
  constexpr double kPastLargestInteger = 0x1p63;
  const bool is_integer_first = a.as<std::int64_t>() != nullptr;
  const auto* integer = (is_integer_first ? a : b).as<std::int64_t>();
  const std::optional<double> real = real_in(is_integer_first ? b : a);
  return integer != nullptr && real && are_equal_reals(static_cast<double>(*integer), *real) &&
         *real < kPastLargestInteger && static_cast<std::int64_t>(*real) == *integer;
}

bool are_equal_values(const Model& model_a, const AttributeValue& a, const Model& model_b,
                      const AttributeValue& b) {
  const auto are_equal = [&](const AttributeValue& x, const AttributeValue& y) {
    return are_equal_values(model_a, x, model_b, y);
  };
  if (a.index() != b.index()) {
    if (const auto* text = a.as<Verbatim>()) return is_spelling_of(*text, model_b, b);
    if (const auto* text = b.as<Verbatim>()) return is_spelling_of(*text, model_a, a);
    if (!real_in(a) || !real_in(b)) return false;
    return a.as<float>() != nullptr ? is_widened(*a.as<float>(), *b.as<double>())
                                    : is_widened(*b.as<float>(), *a.as<double>());
  }
  return std::visit(
      Overloaded{
          [&](float x) { return are_equal_reals(x, *b.as<float>()); },
          [&](double x) { return are_equal_reals(x, *b.as<double>()); },
          [&](Verbatim x) { return x.text == b.as<Verbatim>()->text; },
          [&](Reference x) { return x.name == b.as<Reference>()->name; },
          [&](const Type* x) { return are_equal_types(*x, **b.as<const Type*>()); },
          [&](TensorId x) {
            return are_equal_types(model_a[x].type, model_b[*b.as<TensorId>()].type);
          },
          [&](GraphId x) { return model_a[x].name == model_b[*b.as<GraphId>()].name; },
          [&](List x) { return std::ranges::equal(x.items, b.as<List>()->items, are_equal); },
          [&](Map x) {
            return std::ranges::equal(x.entries, b.as<Map>()->entries,
                                      [&](const Attribute& first, const Attribute& second) {
                                        return first.name == second.name &&
                                               are_equal(first.value, second.value);
                                      });
          },
          [&]<class Plain>(const Plain& x) { return x == *b.as<Plain>(); },
      },
      static_cast<const AttributeValue::variant&>(a));
}

}  // namespace irlens::diffing
