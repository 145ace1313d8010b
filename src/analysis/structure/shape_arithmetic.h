#pragma once

#include <vector>

#include "irlens/model.h"

namespace irlens {

/// By node: whether it depends on nothing but shapes and small constants, and is not known to
/// yield a tensor of floats. Empty if there is no such operator.
std::vector<bool> shape_arithmetic(const Model& model);

}  // namespace irlens
