#pragma once

#include "diagram/diagram.h"

// CUTLASS's epilogue visitor trees are small, and all that their nodes hold is worth seeing.
namespace irlens::diagram {

bool is_epilogue(const Model& model);

/// Gives a node's box the colour of its kind, its name, and every attribute.
void style_as_epilogue(Box& box, const Model& model, const Node& node);

}  // namespace irlens::diagram
