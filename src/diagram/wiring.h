#pragma once

#include <span>

#include "diagram/build_state.h"

namespace irlens::diagram {

/// Adds the lines between the boxes of one graph, and boxes for the other ends of lines:
/// inputs, outputs, outer values and omitted neighbours.
void wire_graph(BuildState& state, const GraphJob& job, std::span<const NodeId> nodes);

}  // namespace irlens::diagram
