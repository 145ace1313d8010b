#pragma once

#include <string_view>

#include "diagram/diagram.h"

// Styles for the picture of a diff, whose model `merged` makes from the two that were compared.
namespace irlens::diagram {

bool is_merged(const Model& model);

Tint tint_of_change(std::string_view change);

/// Colours a box by what became of its node, and says that in its first rows.
void style_by_change(Box& box, const Node& node);

}  // namespace irlens::diagram
