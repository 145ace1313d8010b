#pragma once

#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"
#include "share/shareable.h"

namespace irlens::share {

/// Indexed by TensorId: whether the shared copy keeps the tensor's elements.
std::vector<bool> kept_tensors(const Model& model, const Operators& operators, Keep keep);

}  // namespace irlens::share
