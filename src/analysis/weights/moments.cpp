// Mean and variance in one pass. Each block is summed with the shifted-data algorithm, and blocks
// are merged with the pairwise update of Chan, Golub and LeVeque.

#include "analysis/weights/moments.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/vectorized.h"

namespace irlens {
namespace {

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

constexpr std::size_t kAccumulators = 2;  // Independent sums, which the processor overlaps.
constexpr std::size_t kBlock = 512;

// Subtracts the first number from all, which avoids cancellation if the mean is large. Empty if a
// square overflows or underflows, or a number is not finite.
template <class Vector, class Number>
[[gnu::always_inline]] inline std::optional<Moments> sum_block(const Number* numbers) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(Number);
  const Vector centre = Vector{} + numbers[0];
  Vector least[kAccumulators] = {centre, centre};
  Vector most[kAccumulators] = {centre, centre};
  Vector sums[kAccumulators] = {};
  Vector squares[kAccumulators] = {};
  decltype(Vector{} == 0) zeros{};
  for (std::size_t i = 0; i < kBlock; i += kAccumulators * kLanes) {
    for (std::size_t k = 0; k < kAccumulators; ++k) {
      Vector x;
      std::memcpy(&x, numbers + i + (k * kLanes), sizeof x);
      least[k] = least[k] < x ? least[k] : x;
      most[k] = most[k] > x ? most[k] : x;
      zeros -= x == 0;
      x -= centre;
      sums[k] += x;
      squares[k] += x * x;
    }
  }
  Moments block{.finite = kBlock, .least = numbers[0], .most = numbers[0]};
  double sum = 0;
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    block.zeros += static_cast<std::uint64_t>(zeros[lane]);
    for (std::size_t k = 0; k < kAccumulators; ++k) {
      block.least = std::min<double>(block.least, least[k][lane]);
      block.most = std::max<double>(block.most, most[k][lane]);
      sum += sums[k][lane];
      block.squares += squares[k][lane];
    }
  }
  constexpr double kLeastSpread = 1e-15;
  if (!std::isfinite(block.squares) ||
      (block.least != block.most && block.most - block.least < kLeastSpread))
    return std::nullopt;
  block.mean = numbers[0] + (sum / kBlock);
  block.squares = std::max(0.0, block.squares - (sum * sum / kBlock));
  return block;
}

IRLENS_VECTORIZED std::optional<Moments> moments_of_block(const float* numbers) {
  return sum_block<Floats>(numbers);
}
IRLENS_VECTORIZED std::optional<Moments> moments_of_block(const double* numbers) {
  return sum_block<Doubles>(numbers);
}

template <class Number>
void add_in_blocks(Moments& moments, std::span<const Number> numbers) {
  while (!numbers.empty()) {
    const auto some = numbers.first(std::min(numbers.size(), kBlock));
    if (const auto block = some.size() == kBlock ? moments_of_block(some.data()) : std::nullopt) {
      moments.add(*block);
    } else {
      for (const Number number : some) moments.add(number);
    }
    numbers = numbers.subspan(some.size());
  }
}

// Bytes are summed exactly. `flip` turns signed ones into the unsigned ones that are 128 greater.
IRLENS_VECTORIZED Moments moments_of_bytes(std::span<const char> bytes, std::uint8_t flip) {
  std::uint8_t least = UINT8_MAX;
  std::uint8_t most = 0;
  std::uint16_t zeros = 0;
  std::int32_t squares = 0;
  // The compiler adds up 16-bit products twice as fast as bytes, so the sum comes from n(n + 1).
  std::int32_t products = 0;
  for (const char byte : bytes) {
    const auto x = static_cast<std::uint8_t>(byte ^ flip);
    least = std::min(least, x);
    most = std::max(most, x);
    zeros += byte == 0 ? 1 : 0;
    const auto number = static_cast<std::int16_t>(x - flip);
    squares += number * number;
    products += number * static_cast<std::int16_t>(number + 1);
  }
  const double sum = products - squares;
  const double mean = sum / static_cast<double>(bytes.size());
  const double offset = flip;
  return {.finite = bytes.size(),
          .zeros = zeros,
          .least = least - offset,
          .most = most - offset,
          .mean = mean,
          .squares = std::max(0.0, squares - (sum * mean))};
}

}  // namespace

void Moments::add_bytes(std::span<const char> bytes, bool is_signed) {
  constexpr std::size_t kMostBytes = 16 << 10;  // Their squares fit an int.
  while (!bytes.empty()) {
    const auto some = bytes.first(std::min(bytes.size(), kMostBytes));
    add(moments_of_bytes(some, is_signed ? 128 : 0));
    bytes = bytes.subspan(some.size());
  }
}

void Moments::add(double number, std::uint64_t times) {
  if (std::isfinite(number)) {
    add(Moments{.finite = times,
                .zeros = number == 0 ? times : 0,
                .least = number,
                .most = number,
                .mean = number});
  } else {
    not_finite += times;
  }
}

void Moments::add(std::span<const float> numbers) { add_in_blocks(*this, numbers); }
void Moments::add(std::span<const double> numbers) { add_in_blocks(*this, numbers); }

void Moments::add(const Moments& other) {
  zeros += other.zeros;
  not_finite += other.not_finite;
  if (other.finite == 0) return;
  least = finite == 0 ? other.least : std::min(least, other.least);
  most = finite == 0 ? other.most : std::max(most, other.most);
  const double share =
      static_cast<double>(other.finite) / static_cast<double>(finite + other.finite);
  const double distance = other.mean - mean;
  squares += other.squares + (static_cast<double>(finite) * share * distance * distance);
  mean += distance * share;
  finite += other.finite;
}

double Moments::deviation() const {
  return finite == 0 ? 0 : std::sqrt(squares / static_cast<double>(finite));
}

}  // namespace irlens
