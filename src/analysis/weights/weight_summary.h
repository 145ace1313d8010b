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

}  // namespace irlens
