#pragma once

#include <span>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// By TensorId: whether the tensor repeats an earlier one of this list, as it is or as a transposed
/// matrix. That is how exporters store tied weights. Small tensors and those of one value are alike
/// by chance, and do not count. It reads a few elements of each tensor that has a rival of its
/// size, and the rest, in pieces, only where those agree.
std::vector<bool> find_copies(const Model& model, std::span<const TensorId> tensors);

}  // namespace irlens
