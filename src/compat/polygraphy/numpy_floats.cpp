#include "compat/polygraphy/numpy_floats.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/format.h"
#include "base/strings.h"
#include "compat/polygraphy/python_text.h"

namespace irlens::polygraphy {
namespace {

constexpr std::size_t kPrecision = 8;

// NumPy compares in the array's own precision.
double rounded_to(double number, unsigned bits) {
  if (bits == 64 || std::isinf(number)) return number;
  int exponent = 0;
  std::frexp(number, &exponent);
  const int step = exponent - (bits == 32 ? std::numeric_limits<float>::digits : kFloat16Digits);
  return std::ldexp(std::nearbyint(std::ldexp(number, -step)), step);
}

// NumPy's rule for scientific notation, from FloatingFormat in its arrayprint module.
bool needs_exponents(const std::vector<double>& numbers, unsigned bits) {
  double least = HUGE_VAL;
  double most = 0;
  for (const double number : numbers) {
    if (number == 0 || !std::isfinite(number)) continue;
    least = std::min(least, std::abs(number));
    most = std::max(most, std::abs(number));
  }
  const double limit = bits == 16 ? 1e3 : (bits == 32 ? 1e6 : 1e8);
  return most > 0 &&
         (most >= limit || least < rounded_to(1e-4, bits) || rounded_to(most / least, bits) > 1000);
}

Decimal rounded_scientific(double number, std::size_t decimals) {
  return Decimal::parse(formatted("{:.{}e}", number, decimals));
}

std::string positional(double number, unsigned bits) {
  std::string text = Decimal::shortest(number, bits).positional();
  if (text.size() - text.find('.') - 1 <= kPrecision) return text;
  text = formatted("{:.{}f}", number, kPrecision);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

// A number with fewer digits than the others gets its true further digits, and not zeros.
std::vector<std::string> scientific(const std::vector<double>& finite, unsigned bits) {
  std::vector<Decimal> decimals;
  std::size_t digits = 1;
  std::size_t exponent_digits = 2;
  for (const double number : finite) {
    Decimal& decimal = decimals.emplace_back(Decimal::shortest(number, bits));
    if (decimal.digits.size() > kPrecision + 1) decimal = rounded_scientific(number, kPrecision);
    digits = std::max(digits, decimal.digits.size());
    exponent_digits = std::max(exponent_digits, decimal.exponent_text().size() - 2);
  }
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < finite.size(); ++i) {
    Decimal& decimal = decimals[i];
    if (decimal.digits.size() < digits) decimal = rounded_scientific(finite[i], digits - 1);
    decimal.digits.resize(digits, '0');
    texts.push_back(concat(decimal.negative ? "-" : "", decimal.digits.insert(1, "."),
                           decimal.exponent_text(exponent_digits)));
  }
  return texts;
}

}  // namespace

std::vector<std::string> aligned_floats(const std::vector<double>& numbers, unsigned bits,
                                        bool with_plus) {
  std::vector<double> finite = numbers;
  std::erase_if(finite, [](double number) { return !std::isfinite(number); });
  std::vector<std::string> texts;
  if (needs_exponents(finite, bits)) {
    texts = scientific(finite, bits);
  } else {
    for (const double number : finite) texts.push_back(positional(number, bits));
  }
  const auto signed_text = [&](const std::string& text) {
    return with_plus && !text.starts_with('-') ? '+' + text : text;
  };

  std::size_t left = 0;
  std::size_t right = 1;  // With the point.
  for (std::string& text : texts) {
    text = signed_text(text);
    left = std::max(left, text.find('.'));
    right = std::max(right, text.size() - text.find('.'));
  }
  std::size_t width = left + right;
  for (const double number : numbers) {
    if (!std::isfinite(number)) width = std::max(width, signed_text(float_text(number)).size());
  }

  std::vector<std::string> aligned;
  auto next = texts.begin();
  for (const double number : numbers) {
    std::string text = std::isfinite(number) ? *next++ : signed_text(float_text(number));
    if (std::isfinite(number)) text.resize(text.find('.') + right, ' ');
    aligned.push_back(text.insert(0, width - text.size(), ' '));
  }
  return aligned;
}

}  // namespace irlens::polygraphy
