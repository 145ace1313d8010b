#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "compare/alignment.h"
#include "compare/sums.h"
#include "dialects/value_quantization.h"

namespace irlens::comparing {

struct Range {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

/// A tensor, read as the real numbers that it stands for.
struct RealTensor {
  /// Of a quantized one: what its integers can hold.
  Range range() const;

  const dumps::DumpedTensor* tensor = nullptr;
  std::optional<Quantization> quantization;
  std::optional<Range> clamp;
};

struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Measurement {
  std::array<RealTensor, 2> sides;
  Alignment alignment;
  double mask = -HUGE_VAL;  ///< See Sums::add.
  std::optional<Tolerance> tolerance;
};

/// Reads both tensors once, a tile at a time.
Sums measure(const Measurement& measurement);
/// Only a small tile in their middle.
Sums measure_sample(const Measurement& measurement);

/// All of the first tensor, in the order of the second.
std::vector<double> aligned_first(const Measurement& measurement);

}  // namespace irlens::comparing
