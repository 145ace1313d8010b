#pragma once

#include <vector>

#include "irlens/model.h"

namespace irlens {

/// What can be wrong with a graph of any format: undefined values, cycles and unknown types.
std::vector<Diagnostic> structure_faults(const Model& model);

}  // namespace irlens
