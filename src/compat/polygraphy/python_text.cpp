#include "compat/polygraphy/python_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/ascii.h"
#include "base/format.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens::polygraphy {
namespace {

// The shortest decimal that rounds to this float16, which the standard library cannot print. It
// tries ever more digits until one falls within half a step of the number. Below a power of two the
// step is half as wide.
Decimal shortest_half(double number) {
  const double magnitude = std::abs(number);
  int exponent = 0;
  const bool is_power_of_two = std::frexp(magnitude, &exponent) == 0.5;
  constexpr int kSubnormalExponent = -24;  // Of the step between subnormal numbers.
  const double step = std::ldexp(1.0, std::max(exponent - kFloat16Digits, kSubnormalExponent));
  const bool has_finer_step_below =
      is_power_of_two && exponent - kFloat16Digits > kSubnormalExponent;
  const double high = magnitude + step / 2;
  const double low = magnitude - (has_finer_step_below ? step / 4 : step / 2);
  const bool wins_ties = std::fmod(magnitude / step, 2) == 0;
  for (int decimals = 0;; ++decimals) {
    const std::string nearest = formatted("{:.{}e}", magnitude, decimals);
    const double unit = std::pow(10.0, Decimal::parse(nearest).exponent - decimals);
    for (const std::string& text :
         {nearest, formatted("{:.{}e}", parse_real(nearest).value_or(0) + unit, decimals)}) {
      const double value = parse_real(text).value_or(0);
      if (wins_ties ? value >= low && value <= high : value > low && value < high) {
        return Decimal::parse(std::signbit(number) ? '-' + text : text);
      }
    }
  }
}

// Python's str.isspace.
bool is_space(char32_t c) {
  return (c >= 0x9 && c <= 0xd) || (c >= 0x1c && c <= 0x20) || c == 0x85 || c == 0xa0 ||
         c == 0x1680 || (c >= 0x2000 && c <= 0x200a) || c == 0x2028 || c == 0x2029 || c == 0x202f ||
         c == 0x205f || c == 0x3000;
}

// The length of the line break that the text starts with, as Python's str.splitlines sees it, or 0.
std::size_t line_break_length(std::string_view text) {
  const char c = text[0];
  if (c == '\r') return text.starts_with("\r\n") ? 2 : 1;
  if ((c >= '\n' && c <= '\f') || (c >= '\x1c' && c <= '\x1e')) return 1;
  if (text.starts_with("\u0085")) return 2;
  return text.starts_with("\u2028") || text.starts_with("\u2029") ? 3 : 0;
}

bool has_unusual_bytes(std::string_view text) {
  unsigned char found = 0;
  for (const char c : text)
    found |= static_cast<unsigned char>(static_cast<signed char>(c) < ' ' && c != '\n');
  return found != 0;
}

}  // namespace

std::string repr(std::string_view text) {
  const bool has_single = text.find('\'') != std::string_view::npos;
  const char quote = has_single && text.find('"') == std::string_view::npos ? '"' : '\'';
  std::string out(1, quote);
  while (!text.empty()) {
    const std::size_t length = decode_utf8(text).length;
    if (text[0] == quote || text[0] == '\\') out += '\\';
    append_printable(out, text.substr(0, length));
    text.remove_prefix(length);
  }
  return out += quote;
}

Decimal Decimal::parse(std::string_view scientific) {
  Decimal decimal{.negative = scientific.starts_with('-')};
  for (const char c : take_until(scientific, "e")) {
    if (is_digit(c)) decimal.digits += c;
  }
  if (scientific.starts_with('+')) scientific.remove_prefix(1);
  decimal.exponent = parse_number<int>(scientific).value_or(0);
  decimal.digits.resize(std::max<std::size_t>(decimal.digits.find_last_not_of('0') + 1, 1));
  return decimal;
}

Decimal Decimal::shortest(double number, unsigned bits) {
  if (bits == 16 && number != 0) return shortest_half(number);
  constexpr auto kFormat = std::chars_format::scientific;
  char text[32];
  const auto result = bits == 32
                          ? std::to_chars(text, std::end(text), static_cast<float>(number), kFormat)
                          : std::to_chars(text, std::end(text), number, kFormat);
  return parse({text, result.ptr});
}

std::string Decimal::positional() const {
  const char* sign = negative ? "-" : "";
  if (exponent < 0) return concat(sign, "0.", std::string(-exponent - 1, '0'), digits);
  const auto whole = static_cast<std::size_t>(exponent) + 1;
  std::string padded = digits;
  padded.resize(std::max(padded.size(), whole), '0');
  return sign + padded.insert(whole, ".");
}

std::string Decimal::exponent_text(std::size_t least_digits) const {
  return formatted("e{}{:0{}}", exponent < 0 ? '-' : '+', std::abs(exponent), least_digits);
}

std::string float_text(double number, unsigned bits) {
  if (std::isnan(number)) return "nan";
  if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
  const Decimal decimal = Decimal::shortest(number, bits);
  const double limit = bits == 16 ? 1e3 : (bits == 32 ? 1e6 : 1e16);
  if (number == 0 || (std::abs(number) >= 1e-4 && std::abs(number) < limit)) {
    const std::string text = decimal.positional();
    return text.ends_with('.') ? text + '0' : text;
  }
  return concat(decimal.negative ? "-" : "", decimal.digits[0],
                decimal.digits.size() > 1 ? "." : "", decimal.digits.substr(1),
                decimal.exponent_text());
}

std::string_view strip(std::string_view text) {
  while (!text.empty() && (text[0] <= ' ' || text[0] > '~')) {
    const CodePoint code = decode_utf8(text);
    if (!code.valid || !is_space(code.value)) break;
    text.remove_prefix(code.length);
  }
  for (std::size_t length = 1; length <= std::min<std::size_t>(text.size(), 3); ++length) {
    if (text.back() > ' ' && text.back() <= '~') break;
    const CodePoint code = decode_utf8(text.substr(text.size() - length));
    if (code.valid && code.length == length && is_space(code.value)) {
      text.remove_suffix(std::exchange(length, 0));
    }
  }
  return text;
}

void append_lines(std::string& out, std::string_view text, std::string_view separator) {
  const bool only_newlines = !has_unusual_bytes(text);
  while (!text.empty()) {
    std::size_t end = only_newlines ? std::min(text.find('\n'), text.size()) : 0;
    while (end < text.size() && line_break_length(text.substr(end)) == 0) ++end;
    out += text.substr(0, end);
    text.remove_prefix(end);
    if (!text.empty()) text.remove_prefix(line_break_length(text));
    if (!text.empty()) out += separator;
  }
}

}  // namespace irlens::polygraphy
