#pragma once

#include "diagram/diagram.h"

namespace irlens::diagram {

/// Draws as one line the many values that go from a folded box to the very same boxes.
void bundle_parallel_nets(Diagram& diagram);

/// Replaces the far reaches of widely shared values, such as masks, by labelled stubs.
void stub_long_nets(Diagram& diagram);

}  // namespace irlens::diagram
