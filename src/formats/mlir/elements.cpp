#include "formats/mlir/elements.h"

#include <algorithm>
#include <charconv>

#include "base/fail.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "model/element_type.h"

namespace irlens::mlir {
namespace {

std::string from_hexadecimal(std::string_view literal) {
  if (!literal.starts_with("\"0x") || literal.size() % 2 != 0 || literal.size() < 4)
    fail("its elements are strings, or are cut off");
  std::string bytes((literal.size() - 4) / 2, '\0');
  const auto digit = [](char c) { return c <= '9' ? c - '0' : (c | 0x20) - 'a' + 10; };
  unsigned all = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto high = static_cast<unsigned>(digit(literal[3 + (2 * i)]));
    const auto low = static_cast<unsigned>(digit(literal[4 + (2 * i)]));
    all |= high | low;
    bytes[i] = static_cast<char>((high << 4U) | low);
  }
  if (all > 15) fail("its elements are not hexadecimal");
  return bytes;
}

// Formats of fewer than 8 bits, and the one without a sign, have few enough numbers to search.
std::uint64_t bits_of_real(ElementType element, double number) {
  const unsigned bits = traits(element).bits;
  if (bits >= 8 && element != ElementType::float8e8m0) return encode_float(element, number);
  std::uint64_t best = 0;
  const auto distance = [&](std::uint64_t pattern) {
    return std::fabs(decode_float(element, pattern) - number);
  };
  for (std::uint64_t pattern = 1; pattern < (1U << bits); ++pattern)
    best = distance(pattern) < distance(best) ? pattern : best;
  return best;
}

std::uint64_t bits_of(ElementType element, std::string_view word) {
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  std::uint64_t bits = 0;
  if (word.starts_with("0x") &&
      std::from_chars(word.data() + 2, word.data() + word.size(), bits, 16).ptr ==
          word.data() + word.size())
    return bits;
  if (traits(element).encoding == Encoding::floating) {
    if (const std::optional<double> number = parse_real(word))
      return bits_of_real(element, *number);
  } else if (const auto number = parse_number<std::uint64_t>(word)) {
    return *number;
  } else if (const auto negative = parse_number<std::int64_t>(word)) {
    return static_cast<std::uint64_t>(*negative);
  }
  fail("{} is no {}", in_quotes(shortened(word, 20)), to_string(element));
}

}  // namespace

std::string decode_raw(std::string_view bytes, const Type& type) {
  constexpr std::uint64_t kMostRepeatedBytes = std::uint64_t{1} << 31U;
  const unsigned bits = traits(type.element).bits;
  const std::uint64_t count = type.element_count().value_or(0);
  const std::size_t width = (bits + 7) / 8;
  if (bits == 0) fail("irlens does not know its element type");
  std::string whole;
  // Older versions pack Booleans into bits.
  if (type.element == ElementType::boolean && bytes.size() != count &&
      bytes.size() == (count + 7) / 8) {
    for (std::uint64_t i = 0; i < count; ++i)
      whole += static_cast<char>((static_cast<unsigned char>(bytes[i / 8]) >> (i % 8)) & 1U);
  } else if (bytes.size() == width && count <= kMostRepeatedBytes / width) {
    whole.reserve(count * width);
    for (std::uint64_t i = 0; i < count; ++i) whole += bytes;
  } else if (bytes.size() / width == count) {
    whole = bytes;
  } else {
    fail("it has {} for a tensor of {}", counted(bytes.size() / width, "element"),
         with_commas(count));
  }
  if (type.element == ElementType::boolean)
    std::ranges::replace_if(whole, [](char c) { return c != 0; }, 1);
  if (bits >= 8) return whole;
  std::string packed(((count * bits) + 7) / 8, '\0');
  for (std::uint64_t bit = 0; bit < count * bits; ++bit)
    packed[bit / 8] = static_cast<char>(
        packed[bit / 8] |
        (((static_cast<unsigned char>(whole[bit / bits]) >> (bit % bits)) & 1U) << (bit % 8)));
  return packed;
}

std::string decode_resource(std::string_view text, const Type& type) {
  const std::string bytes = from_hexadecimal(text);
  return decode_raw(std::string_view(bytes).substr(std::min<std::size_t>(4, bytes.size())), type);
}

std::string decode_dense(std::string_view text, const Type& type) {
  constexpr std::string_view kSeparators = "[](), \t\r\n";
  if (text = trimmed(text); text.starts_with('"')) return decode_raw(from_hexadecimal(text), type);
  using enum ElementType;
  const ElementType part = type.element == complex64    ? float32
                           : type.element == complex128 ? float64
                           : type.element == complex32  ? float16
                                                        : type.element;
  std::string bytes;
  while (text.remove_prefix(std::min(text.find_first_not_of(kSeparators), text.size())),
         !text.empty()) {
    const bool is_comment = text.starts_with("//");
    const std::string_view word =
        text.substr(0, text.find_first_of(is_comment ? "\n" : kSeparators));
    if (!is_comment) append_low_bytes(bytes, bits_of(part, word), (traits(part).bits + 7) / 8);
    text.remove_prefix(word.size());
  }
  return decode_raw(bytes, type);
}

}  // namespace irlens::mlir
