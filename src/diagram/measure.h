#pragma once

#include <string_view>

#include "diagram/diagram.h"
#include "layout/layout.h"

namespace irlens::diagram {

// In pixels. Renderers draw text at these sizes, in Helvetica or a font with its widths.
constexpr int kTitleSize = 12;
constexpr int kTextSize = 10;
constexpr int kSmallSize = 9;
constexpr int kHeaderHeight = 22;
constexpr int kRowHeight = 13;
constexpr int kPadding = 8;
constexpr int kBodyPadding = 3;
constexpr int kStackOffset = 3;  ///< Between the stacked copies that mark a box as repeated.

int text_width(std::string_view text, int size);
int bold_width(std::string_view text, int size);

layout::Box size_of(const Box& box);

/// The diagram's boxes and lines, without sizes.
layout::Problem connections(const Diagram& diagram);

/// The same with room for all text.
layout::Problem measure(const Diagram& diagram);

}  // namespace irlens::diagram
