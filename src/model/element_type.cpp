#include "model/element_type.h"

#include <bit>
#include <cmath>
#include <iterator>
#include <limits>

#include "irlens/ids.h"

namespace irlens {
namespace {

constexpr ElementTraits kTraits[] = {
    {"unknown", "?", 0, Encoding::none},
    {"bool", "bool", 8, Encoding::boolean},
    {"int2", "i2", 2, Encoding::signed_integer},
    {"int4", "i4", 4, Encoding::signed_integer},
    {"int8", "i8", 8, Encoding::signed_integer},
    {"int16", "i16", 16, Encoding::signed_integer},
    {"int32", "i32", 32, Encoding::signed_integer},
    {"int64", "i64", 64, Encoding::signed_integer},
    {"uint2", "u2", 2, Encoding::unsigned_integer},
    {"uint4", "u4", 4, Encoding::unsigned_integer},
    {"uint8", "u8", 8, Encoding::unsigned_integer},
    {"uint16", "u16", 16, Encoding::unsigned_integer},
    {"uint32", "u32", 32, Encoding::unsigned_integer},
    {"uint64", "u64", 64, Encoding::unsigned_integer},
    {"float4e2m1", "f4e2m1", 4, Encoding::floating},
    {"float6e2m3", "f6e2m3", 6, Encoding::floating},
    {"float6e3m2", "f6e3m2", 6, Encoding::floating},
    {"float8e4m3fn", "f8e4m3fn", 8, Encoding::floating},
    {"float8e4m3fnuz", "f8e4m3fnuz", 8, Encoding::floating},
    {"float8e5m2", "f8e5m2", 8, Encoding::floating},
    {"float8e5m2fnuz", "f8e5m2fnuz", 8, Encoding::floating},
    {"float8e8m0", "f8e8m0", 8, Encoding::floating},
    {"bfloat16", "bf16", 16, Encoding::floating},
    {"float16", "f16", 16, Encoding::floating},
    {"float32", "f32", 32, Encoding::floating},
    {"float64", "f64", 64, Encoding::floating},
    {"complex64", "c64", 64, Encoding::complex},
    {"complex128", "c128", 128, Encoding::complex},
    {"string", "string", 0, Encoding::string},
    {"int48", "i48", 48, Encoding::signed_integer},
    {"mxint8", "mxi8", 8, Encoding::signed_integer},
    {"complex32", "c32", 32, Encoding::complex},
};
static_assert(std::size(kTraits) == row(ElementType::complex32) + 1);

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr std::uint32_t kE8m0Nan = 0xff;
constexpr int kE8m0Bias = 127;

// Which bit patterns of a small float are not ordinary numbers.
enum class Special { none, ieee, all_ones_is_nan, negative_zero_is_nan };

double decode_small_float(unsigned bits, unsigned exponent_bits, unsigned mantissa_bits,
                          Special special) {
  const unsigned sign_bit = 1U << (exponent_bits + mantissa_bits);
  const unsigned magnitude = bits & (sign_bit - 1);
  const unsigned exponent = magnitude >> mantissa_bits;
  const unsigned mantissa = magnitude & ((1U << mantissa_bits) - 1);
  const double sign = (bits & sign_bit) != 0 ? -1 : 1;
  if (special == Special::negative_zero_is_nan && bits == sign_bit) return kNan;
  if (special == Special::all_ones_is_nan && magnitude == sign_bit - 1) {
    return std::copysign(kNan, sign);
  }
  if (special == Special::ieee && exponent == (1U << exponent_bits) - 1) {
    return std::copysign(mantissa == 0 ? std::numeric_limits<double>::infinity() : kNan, sign);
  }
  const int bias = (1 << (exponent_bits - 1)) - (special == Special::negative_zero_is_nan ? 0 : 1);
  const int scale = -bias - static_cast<int>(mantissa_bits);
  if (exponent == 0) return sign * std::ldexp(mantissa, scale + 1);
  return sign * std::ldexp(mantissa | 1U << mantissa_bits, scale + static_cast<int>(exponent));
}

}  // namespace

const ElementTraits& traits(ElementType element) { return kTraits[row(element)]; }

std::string_view to_string(ElementType element) { return traits(element).name; }

std::optional<ElementType> element_type_named(std::string_view name) {
  for (std::size_t i = 0; i < std::size(kTraits); ++i) {
    if (kTraits[i].name == name) return static_cast<ElementType>(i);
  }
  return std::nullopt;
}

double decode_float(ElementType element, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (element) {
    case ElementType::float4e2m1:
      return decode_small_float(low, 2, 1, Special::none);
    case ElementType::float6e2m3:
      return decode_small_float(low, 2, 3, Special::none);
    case ElementType::float6e3m2:
      return decode_small_float(low, 3, 2, Special::none);
    case ElementType::float8e4m3fn:
      return decode_small_float(low, 4, 3, Special::all_ones_is_nan);
    case ElementType::float8e4m3fnuz:
      return decode_small_float(low, 4, 3, Special::negative_zero_is_nan);
    case ElementType::float8e5m2:
      return decode_small_float(low, 5, 2, Special::ieee);
    case ElementType::float8e5m2fnuz:
      return decode_small_float(low, 5, 2, Special::negative_zero_is_nan);
    case ElementType::float8e8m0:
      return low == kE8m0Nan ? kNan : std::ldexp(1.0, static_cast<int>(low) - kE8m0Bias);
    case ElementType::bfloat16:
      return std::bit_cast<float>(low << 16U);
    case ElementType::float16:
      return decode_small_float(low, 5, 10, Special::ieee);
    case ElementType::float32:
      return std::bit_cast<float>(low);
    default:
      return std::bit_cast<double>(bits);
  }
}

std::uint64_t encode_float(ElementType element, double number) {
  if (element == ElementType::float64) return std::bit_cast<std::uint64_t>(number);
  const std::uint64_t sign = std::uint64_t{1} << (traits(element).bits - 1);
  if (std::isnan(number)) return std::isnan(decode_float(element, sign)) ? sign : sign - 1;
  // A binary search: positive bit patterns are ordered as their numbers are, with any NaN last.
  const double size = std::abs(number);
  std::uint64_t below = 0;
  for (std::uint64_t step = sign / 2; step > 0; step /= 2) {
    if (decode_float(element, below + step) <= size) below += step;
  }
  const bool rounds_up = below + 1 < sign && decode_float(element, below + 1) - size <
                                                 size - decode_float(element, below);
  const std::uint64_t nearest = below + (rounds_up ? 1 : 0);
  return std::signbit(number) && !std::isnan(decode_float(element, nearest | sign)) ? nearest | sign
                                                                                    : nearest;
}

}  // namespace irlens
