#pragma once

#include "diff/differences/comparison.h"

namespace irlens::diffing {

/// The delegate call that a node is, or is inside of. Null if it runs on no delegate.
const Node* delegate_call_of(const Model& model, NodeId id);

/// For a pair that a compiler lies between: says what was folded and quantized, and drops the
/// differences that only follow from that or from the two formats.
void describe_lowering(Context& context, Pair& pair);

/// Adds a setting if the graphs call their delegates a different number of times.
void compare_delegate_calls(const Context& context, GraphDiff& graph);

}  // namespace irlens::diffing
