#pragma once

#include <bit>
#include <cstdint>
#include <optional>

namespace irlens {

/// Empty if either side is, or if the product does not fit.
inline std::optional<std::uint64_t> checked_product(std::optional<std::uint64_t> a,
                                                    std::optional<std::uint64_t> b) {
  std::uint64_t product = 0;
  if (!a || !b || __builtin_mul_overflow(*a, *b, &product)) return std::nullopt;
  return product;
}

// These are empty if the result does not fit.
inline std::optional<std::int64_t> checked_signed_sum(std::int64_t a, std::int64_t b) {
  return __builtin_add_overflow(a, b, &a) ? std::nullopt : std::optional(a);
}
inline std::optional<std::int64_t> checked_signed_difference(std::int64_t a, std::int64_t b) {
  return __builtin_sub_overflow(a, b, &a) ? std::nullopt : std::optional(a);
}
inline std::optional<std::int64_t> checked_signed_product(std::int64_t a, std::int64_t b) {
  return __builtin_mul_overflow(a, b, &a) ? std::nullopt : std::optional(a);
}

/// For totals of sizes that a file merely declares.
inline void add_saturating(std::uint64_t& total, std::uint64_t amount) {
  if (__builtin_add_overflow(total, amount, &total)) total = UINT64_MAX;
}

/// Adds to a hash, so that the order counts.
inline std::uint64_t mix(std::uint64_t seed, std::uint64_t more) {
  const std::uint64_t product = (std::rotl(seed, 23) ^ more) * 0x9e3779b97f4a7c15U + 1;
  return product ^ (product >> 29U);
}

}  // namespace irlens
