#include "analysis/weights/element_decoding.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/fail.h"
#include "base/overloaded.h"
#include "base/vectorized.h"
#include "model/element_type.h"

namespace irlens {
namespace {

template <class Pattern, class Number, class Decode>
[[gnu::always_inline]] inline void decode_all(std::span<const char> bytes,
                                              Number* __restrict numbers, Decode decode) {
  for (std::size_t i = 0; i < bytes.size() / sizeof(Pattern); ++i) {
    Pattern pattern = 0;
    std::memcpy(&pattern, &bytes[i * sizeof pattern], sizeof pattern);
    numbers[i] = decode(pattern);
  }
}

#ifdef __x86_64__
[[gnu::target("avx2,f16c")]] void widen_float16(std::span<const char> bytes, float* numbers) {
  for (std::size_t i = 0; i < bytes.size(); i += 16)
    _mm256_storeu_ps(numbers + (i / 2),
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&bytes[i]))));
}
#endif

// Converts 8-bit and 16-bit elements to floats. bfloat16 and float16 need no table, and use SIMD.
IRLENS_VECTORIZED void widen(ElementType element, std::span<const char> bytes, float* numbers,
                             const std::vector<float>& table) {
  const auto look_up = [&](auto pattern) { return table[pattern]; };
  if (element == ElementType::bfloat16) {
    decode_all<std::uint16_t>(bytes, numbers,
                              [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16U); });
#ifdef __x86_64__
  } else if (element == ElementType::float16 && bytes.size() % 16 == 0 &&
             __builtin_cpu_supports("avx2")) {
    widen_float16(bytes, numbers);
#endif
  } else if (traits(element).bits == 8) {
    decode_all<std::uint8_t>(bytes, numbers, look_up);
  } else {
    decode_all<std::uint16_t>(bytes, numbers, look_up);
  }
}

// Calls `convert(bytes, numbers)` for a few thousand elements at a time, and adds them.
template <class Number, class Convert>
void add_converted(Moments& moments, std::span<const char> bytes, std::size_t width,
                   Convert convert) {
  std::array<Number, 2048> numbers{};
  while (!bytes.empty()) {
    const auto some = bytes.first(std::min(bytes.size(), numbers.size() * width));
    convert(some, numbers.data());
    moments.add(std::span<const Number>(numbers).first(some.size() / width));
    bytes = bytes.subspan(some.size());
  }
}

template <class Stored, class Number = double>
void add_as(Moments& moments, std::span<const char> bytes) {
  add_converted<Number>(moments, bytes, sizeof(Stored), [](auto some, Number* numbers) {
    decode_all<Stored>(some, numbers, [](Stored x) { return static_cast<Number>(x); });
  });
}

// Expands each 4-bit nibble to a signed byte. `sign` is the nibble's sign bit, or 0 if unsigned.
IRLENS_VECTORIZED void split_nibbles(std::span<const char> bytes, std::uint8_t sign,
                                     char* __restrict nibbles) {
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(bytes[i]);
    nibbles[i] = static_cast<char>(((byte & 15U) ^ sign) - sign);
    nibbles[bytes.size() + i] = static_cast<char>(((byte >> 4U) ^ sign) - sign);
  }
}

void add_nibbles(Moments& moments, std::span<const char> bytes, std::uint64_t count,
                 bool is_signed) {
  std::array<char, 16 << 10> nibbles{};
  while (!bytes.empty()) {
    const auto some = bytes.first(std::min(bytes.size(), nibbles.size() / 2));
    split_nibbles(some, is_signed ? 8 : 0, nibbles.data());
    // An odd count leaves out the last high nibble.
    const std::size_t taken = std::min<std::uint64_t>(count, 2 * some.size());
    moments.add_bytes(std::span(nibbles).first(taken), true);
    count -= taken;
    bytes = bytes.subspan(some.size());
  }
}

// Other types of less than a byte are summed from a histogram of the bytes.
void add_packed(Moments& moments, std::span<const char> bytes, std::uint64_t count, unsigned bits,
                const std::vector<float>& table) {
  const std::size_t per_byte = 8 / bits;
  const auto add_byte = [&](std::size_t byte, std::size_t elements, std::uint64_t times) {
    for (; elements > 0; --elements, byte >>= bits) moments.add(table[byte % table.size()], times);
  };
  std::array<std::uint64_t, 256> counts{};
  for (const char byte : bytes.first(count / per_byte)) ++counts[static_cast<std::uint8_t>(byte)];
  for (std::size_t byte = 0; byte < counts.size(); ++byte) add_byte(byte, per_byte, counts[byte]);
  if (count % per_byte != 0) add_byte(static_cast<std::uint8_t>(bytes.back()), count % per_byte, 1);
}

}  // namespace

double magnitude_or_value(const Scalar& element) {
  return std::visit(Overloaded{
                        [](std::string_view) -> double { fail("strings have no statistics"); },
                        [](std::complex<double> number) { return std::abs(number); },
                        [](auto number) { return static_cast<double>(number); },
                    },
                    element);
}

bool supports_bulk_decoding(ElementType element) {
  return std::has_single_bit(traits(element).bits) && traits(element).encoding != Encoding::complex;
}

std::vector<float> decoding_table(ElementType element) {
  std::vector<float> numbers(std::size_t{1} << traits(element).bits);
  for (std::size_t bits = 0; bits < numbers.size(); ++bits)
    numbers[bits] = static_cast<float>(magnitude_or_value(decode_element(element, bits)));
  return numbers;
}

void add_elements(Moments& moments, ElementType element, std::span<const char> bytes,
                  std::uint64_t count, const std::vector<float>& table) {
  using enum ElementType;
  const unsigned bits = traits(element).bits;
  if (element == int4 || element == uint4)
    return add_nibbles(moments, bytes, count, element == int4);
  if (bits < 8) return add_packed(moments, bytes, count, bits, table);
  switch (element) {
    case int8:
    case uint8:
      return moments.add_bytes(bytes, element == int8);
    case float32:
      return add_as<float, float>(moments, bytes);
    case float64:
      return add_as<double>(moments, bytes);
    case int32:
      return add_as<std::int32_t>(moments, bytes);
    case uint32:
      return add_as<std::uint32_t>(moments, bytes);
    case int64:
      return add_as<std::int64_t>(moments, bytes);
    case uint64:
      return add_as<std::uint64_t>(moments, bytes);
    default:
      add_converted<float>(moments, bytes, bits / 8, [&](auto some, float* numbers) {
        widen(element, some, numbers, table);
      });
  }
}

}  // namespace irlens
