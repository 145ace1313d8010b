#pragma once

#include <cstdint>

#include "irlens/model.h"

namespace irlens {

/// The four numbers are over the finite elements. A complex one counts by its magnitude.
struct WeightSummary {
  std::uint64_t finite = 0;
  std::uint64_t zeros = 0;
  std::uint64_t not_finite = 0;
  double least = 0;
  double most = 0;
  double mean = 0;
  double deviation = 0;
};

/// Throws Error if the elements cannot be read.
WeightSummary summarize(const Model& model, TensorId id);

/// Between the elements in the same place of two tensors of one shape. It is infinite where only
/// one is a NaN, or two strings differ.
double largest_difference(const Model& model_a, TensorId a, const Model& model_b, TensorId b);

}  // namespace irlens
