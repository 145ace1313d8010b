#pragma once

#include <string>

#include "diagram/diagram.h"
#include "layout/layout.h"
#include "os/output_file.h"

namespace irlens::render {

constexpr std::size_t kTooltipLimit = 400;

struct PictureSize {
  int width = 0;
  int height = 0;
};

/// The layout's size, with room for the legend on its right.
PictureSize svg_size(const diagram::Diagram& diagram, const layout::Layout& layout);

void write_svg(const diagram::Diagram& diagram, const layout::Layout& layout, const Sink& sink);

/// Graphviz source, for Graphviz to lay out.
std::string to_dot(const diagram::Diagram& diagram);

/// The geometry, as `dot -Tjson0` would give it.
std::string to_json0(const diagram::Diagram& diagram, const layout::Layout& layout);

/// Runs rsvg-convert.
std::string svg_to_png(const std::string& svg, PictureSize size);

}  // namespace irlens::render
