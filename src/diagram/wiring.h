#pragma once

#include <span>

#include "diagram/canvas.h"

namespace irlens::diagram {

/// Joins the seated nodes of one graph, and adds boxes for what they read from and yield to:
/// inputs, outputs, outer values and omitted neighbours.
void wire_graph(Canvas& canvas, const Job& job, std::span<const NodeId> nodes);

}  // namespace irlens::diagram
