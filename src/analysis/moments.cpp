#include "analysis/moments.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

namespace irlens {
namespace {

using Floats = float __attribute__((vector_size(16)));
using Counts = std::int32_t __attribute__((vector_size(16)));

constexpr std::size_t kLanes = sizeof(Floats) / sizeof(float);
constexpr std::size_t kChains = 2;  // Independent sums, which the processor overlaps.
constexpr std::size_t kBlock = 512;

// Sums are taken around the first number, so that a large mean does not drown the deviation.
// Empty where floats cannot hold them.
std::optional<Moments> moments_of_block(const float* numbers) {
  const Floats centre = Floats{} + numbers[0];
  Floats least[kChains] = {centre, centre};
  Floats most[kChains] = {centre, centre};
  Floats sums[kChains] = {};
  Floats squares[kChains] = {};
  Counts zeros{};
  for (std::size_t i = 0; i < kBlock; i += kChains * kLanes) {
    for (std::size_t k = 0; k < kChains; ++k) {
      Floats x;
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
    for (std::size_t k = 0; k < kChains; ++k) {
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

}  // namespace

void Moments::add(double number) {
  if (std::isfinite(number)) {
    add(Moments{.finite = 1,
                .zeros = number == 0 ? 1U : 0U,
                .least = number,
                .most = number,
                .mean = number});
  } else {
    ++not_finite;
  }
}

void Moments::add(std::span<const float> numbers) {
  while (!numbers.empty()) {
    const auto some = numbers.first(std::min(numbers.size(), kBlock));
    if (const auto block = some.size() == kBlock ? moments_of_block(some.data()) : std::nullopt) {
      add(*block);
    } else {
      for (const float number : some) add(number);
    }
    numbers = numbers.subspan(some.size());
  }
}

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
