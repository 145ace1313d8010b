#include "compare/sums.h"

#include <algorithm>
#include <bit>

#include "base/vectorized.h"

namespace irlens::comparing {
namespace {

constexpr std::size_t kLanes = 8;
// Few enough that sums in float32 keep six digits.
constexpr std::size_t kBlock = 2048;

struct Lanes {
  using Floats = std::array<float, kLanes>;
  Floats aa, bb, dd, a, size, d, largest, least, most;
  std::array<std::uint32_t, kLanes> bits_a, bits_b;
};

IRLENS_VECTORIZED Lanes sum_lanes(const float* first, const float* second, std::size_t count) {
  Lanes lanes{};
  lanes.least.fill(HUGE_VALF);
  lanes.most.fill(-HUGE_VALF);
  for (std::size_t at = 0; at < count; at += kLanes) {
    // GCC would unroll this loop, and then not vectorize it.
#pragma GCC unroll 1
    for (std::size_t i = 0; i < kLanes; ++i) {
      const float a = first[at + i];
      const float b = second[at + i];
      const float d = b - a;
      lanes.aa[i] += a * a;
      lanes.bb[i] += b * b;
      lanes.dd[i] += d * d;
      lanes.a[i] += a;
      lanes.size[i] += std::fabs(a);
      lanes.d[i] += d;
      lanes.largest[i] = std::max(std::fabs(d), +lanes.largest[i]);
      lanes.least[i] = std::min(a, +lanes.least[i]);
      lanes.most[i] = std::max(a, +lanes.most[i]);
      lanes.bits_a[i] |= std::bit_cast<std::uint32_t>(a);
      lanes.bits_b[i] |= std::bit_cast<std::uint32_t>(b);
    }
  }
  return lanes;
}

// False where there are masks or non-finite numbers, or squares are beyond float32.
bool add_lanes(Sums& sums, const Lanes& lanes, double mask) {
  constexpr float kSmallestSquared = 1e-12F;
  for (std::size_t i = 0; i < kLanes; ++i) {
    const float size = std::max({-lanes.least[i], lanes.most[i], lanes.largest[i]});
    if (!std::isfinite(lanes.aa[i] + lanes.bb[i] + lanes.dd[i]) || lanes.least[i] <= mask ||
        (size > 0 && size < kSmallestSquared))
      return false;
  }
  for (std::size_t i = 0; i < kLanes; ++i) {
    sums.squares[0] += lanes.aa[i];
    sums.squares[1] += lanes.bb[i];
    sums.squared_error += lanes.dd[i];
    sums.sum += lanes.a[i];
    sums.magnitudes += lanes.size[i];
    sums.error_sum += lanes.d[i];
    sums.largest = std::max<double>(sums.largest, lanes.largest[i]);
    sums.least = std::min<double>(sums.least, lanes.least[i]);
    sums.most = std::max<double>(sums.most, lanes.most[i]);
    sums.bits[0] |= lanes.bits_a[i];
    sums.bits[1] |= lanes.bits_b[i];
  }
  return true;
}

void add_non_finite(Sums& sums, double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) {
    ++sums.shared_non_finite;
  } else if (std::isfinite(b)) {
    ++sums.finite_in_second;
  } else {
    ++(std::isnan(b) ? sums.nans : sums.infinities);
    if (std::isfinite(a)) sums.largest_overflown = std::max(sums.largest_overflown, std::fabs(a));
  }
}

template <class Real>
void add_one_by_one(Sums& sums, std::span<const Real> first, std::span<const Real> second,
                    double mask) {
  for (std::size_t i = 0; i < first.size(); ++i) {
    const double a = first[i];
    const double b = second[i];
    if (a <= mask && b <= mask) {
      ++sums.masked;
    } else if (!std::isfinite(a) || !std::isfinite(b)) {
      add_non_finite(sums, a, b);
    } else {
      const double d = b - a;
      ++sums.count;
      sums.differing += d != 0 ? 1 : 0;
      sums.squares[0] += a * a;
      sums.squares[1] += b * b;
      sums.squared_error += d * d;
      sums.sum += a;
      sums.magnitudes += std::fabs(a);
      sums.error_sum += d;
      sums.largest = std::max(sums.largest, std::fabs(d));
      sums.least = std::min(sums.least, a);
      sums.most = std::max(sums.most, a);
      sums.bits[0] |= std::bit_cast<std::uint32_t>(static_cast<float>(a));
      sums.bits[1] |= std::bit_cast<std::uint32_t>(static_cast<float>(b));
    }
  }
}

}  // namespace

void Sums::add(std::span<const float> a, std::span<const float> b, double mask) {
  while (!a.empty()) {
    const std::size_t size =
        a.size() < kLanes ? a.size() : std::min(kBlock, a.size() / kLanes * kLanes);
    if (size >= kLanes && add_lanes(*this, sum_lanes(a.data(), b.data(), size), mask)) {
      count += size;
    } else {
      add_one_by_one(*this, a.first(size), b.first(size), mask);
    }
    a = a.subspan(size);
    b = b.subspan(size);
  }
}

void Sums::add(std::span<const double> a, std::span<const double> b, double mask) {
  add_one_by_one(*this, a, b, mask);
}

double Sums::cosine() const {
  return std::clamp((squares[0] + squares[1] - squared_error) /
                        (2 * std::sqrt(squares[0]) * std::sqrt(squares[1])),
                    -1.0, 1.0);
}

double Sums::spread() const {
  return count == 0
             ? 0
             : root_mean(std::max(0.0, squares[0] - (sum * sum / static_cast<double>(count))));
}

}  // namespace irlens::comparing
