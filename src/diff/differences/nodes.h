#pragma once

#include "diff/differences/comparison.h"
#include "irlens/diff.h"

namespace irlens::diffing {

/// What differs between the matched nodes of a group.
Pair compare_group(Context& context, const Group& group);

/// Fills in `ports` and `settings`. Call it before comparing the graph's nodes, which need the
/// symbols that it collects.
void compare_signatures(Context& context, GraphDiff& graph);

}  // namespace irlens::diffing
