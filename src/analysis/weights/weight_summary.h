#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/weights/moments.h"
#include "irlens/model.h"

namespace irlens {

/// A complex element counts by its magnitude.
struct WeightSummary : Moments {
  std::string unread;  ///< Why the elements cannot be read, if they cannot.
};

/// One for each tensor. The figures do not depend on the number of cores.
std::vector<WeightSummary> summarize(const Model& model, std::span<const TensorId> tensors);

/// Between the elements in the same place of two tensors of one shape. It is infinite where only
/// one is a NaN, or two strings differ.
double largest_difference(const Model& model_a, TensorId a, const Model& model_b, TensorId b);

}  // namespace irlens
