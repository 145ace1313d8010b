#pragma once

#include <cstdint>
#include <span>

namespace irlens {

/// Running statistics of some numbers. Every field but `not_finite` covers only the finite ones.
struct Moments {
  void add(double number, std::uint64_t times = 1);
  void add(std::span<const double> numbers);
  /// The same as adding each, to the precision of a float, and many times as fast.
  void add(std::span<const float> numbers);
  void add_bytes(std::span<const char> bytes, bool is_signed);
  void add(const Moments& other);
  /// The standard deviation of the population.
  double deviation() const;

  std::uint64_t finite = 0;
  std::uint64_t zeros = 0;
  std::uint64_t not_finite = 0;
  double least = 0;
  double most = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of squared distances from the mean.
};

}  // namespace irlens
