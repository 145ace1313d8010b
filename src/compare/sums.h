#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace irlens::comparing {

/// What one pass over two tensors finds. Arrays are by side.
struct Sums {
  /// Attention masks are filled with any very negative number, or with -inf. Two elements that are
  /// both at most `mask` count as equal, and are left out so that they do not drown the others.
  void add(std::span<const float> a, std::span<const float> b, double mask);
  void add(std::span<const double> a, std::span<const double> b, double mask);

  /// The squared norm that errors are relative to: the first tensor's, unless that is all zeros.
  double reference() const { return squares[0] > 0 ? squares[0] : squares[1]; }
  double relative() const { return squared_error > 0 ? std::sqrt(squared_error / reference()) : 0; }
  double cosine() const;
  /// How far the ratio of their norms is from 1.
  double factor_error() const {
    return squares[0] > 0 ? std::fabs(std::sqrt(squares[1] / squares[0]) - 1) : 0;
  }
  double root_mean(double total) const {
    return count == 0 ? 0 : std::sqrt(total / static_cast<double>(count));
  }
  /// The first tensor's standard deviation.
  double spread() const;
  std::uint64_t non_finite() const { return nans + infinities + finite_in_second; }

  // Over the elements that are finite in both, and no masks.
  std::uint64_t count = 0;
  std::array<double, 2> squares{};
  double squared_error = 0;
  double sum = 0;         ///< Of the first.
  double magnitudes = 0;  ///< The same.
  double error_sum = 0;
  double largest = 0;
  double least = HUGE_VAL;  ///< Of the first.
  double most = -HUGE_VAL;
  std::array<std::uint32_t, 2> bits{};  ///< All bits that are set in any element, as a float32.
  std::uint64_t differing = 0;          ///< Counted for doubles alone.

  std::uint64_t nans = 0;  ///< In the second, where the first has none.
  std::uint64_t infinities = 0;
  std::uint64_t finite_in_second = 0;  ///< Where the first is not.
  std::uint64_t shared_non_finite = 0;
  std::uint64_t masked = 0;
  double largest_overflown = 0;  ///< Of the first, where the second is not finite.

  std::uint64_t outside_tolerance = 0;
  std::uint64_t saturated = 0;
  double squared_clipping = 0;  ///< Of the first, if it were clamped to the second's range.
};

}  // namespace irlens::comparing
