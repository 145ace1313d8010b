#pragma once

#include <vector>

#include "diff/differences/comparison.h"

namespace irlens::diffing {

/// How the body of an XLA fusion differs from the instructions that it replaced. Empty also if they
/// were rewritten so much that they cannot be laid side by side.
std::vector<Facts> compare_fused_body(Context& context, const Pair& pair);

}  // namespace irlens::diffing
