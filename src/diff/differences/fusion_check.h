#pragma once

#include <vector>

#include "diff/differences/comparison.h"

namespace irlens::diffing {

/// How a fused operator differs from the nodes that it replaced.
std::vector<Facts> compare_fusion(Context& context, const Pair& pair);

}  // namespace irlens::diffing
