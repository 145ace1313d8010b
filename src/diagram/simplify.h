#pragma once

#include "diagram/diagram.h"

namespace irlens::diagram {

/// Draws as one line the many values that go from a folded box to the very same boxes.
void bundle_parallel_nets(Diagram& diagram);

/// Replaces the long lines of widely shared values, such as masks, by labelled stubs.
void stub_long_nets(Diagram& diagram);

/// Whether any frame, or the top, holds so many boxes directly that its lines may need stubs.
bool has_crowded_frame(const Diagram& diagram);

/// Boxes with no lines at all would lie in one row. This sets them in columns.
void chain_if_unconnected(Diagram& diagram);

}  // namespace irlens::diagram
