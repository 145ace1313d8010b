#pragma once

#include <span>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// By TensorId: whether the tensor repeats an earlier one of this list, as it is or as a transposed
/// matrix. That is how exporters store tied weights. Small tensors and those filled with one value
/// are often equal by chance, and do not count. Only tensors of equal size are read: first a few
/// samples, and the rest only if those agree.
std::vector<bool> find_copies(const Model& model, std::span<const TensorId> tensors);

}  // namespace irlens
