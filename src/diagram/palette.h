#pragma once

#include <string_view>
#include <vector>

#include "diagram/diagram.h"

namespace irlens::diagram {

constexpr std::string_view kLineColour = "#4b5563";
constexpr std::string_view kGreyedColour = "#9aa1ac";
constexpr std::string_view kFocusColour = "#f59e0b";

/// By the box's tint, or else by its shape and its operator's kind.
Colours default_colours(const Box& box);

/// Those that a colouring gave the box, or else the default ones.
Colours colours_of(const Diagram& diagram, const Box& box);

/// Returns the colours' position in the palette, and adds them if they are new.
Index add_to_palette(std::vector<Colours>& palette, const Colours& colours);

}  // namespace irlens::diagram
