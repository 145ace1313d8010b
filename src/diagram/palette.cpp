#include "diagram/palette.h"

#include <algorithm>
#include <iterator>

namespace irlens::diagram {
namespace {

constexpr std::string_view kWhite = "#ffffff";

// Indexed by OperatorKind. Each is dark enough for white text.
constexpr std::string_view kOperatorColours[] = {
    "#30343b", "#2b5cad", "#4b48b0", "#a3307a", "#b23f3a", "#15807a", "#3b7a37",
    "#4a5565", "#96671f", "#7a604e", "#6f7887", "#7d47a5", "#bf5316", "#0a6f86",
};
static_assert(std::size(kOperatorColours) == row(OperatorKind::delegate) + 1);

// Indexed by Tint, from `load`. The first hues are those that CUTLASS's users know.
constexpr Colours kTintColours[] = {
    {"#f0f8ff", "#6d9bc3", "#173a5a"},  {"#fffacd", "#b3a23c", "#4a4000"},
    {"#d3d3d3", "#707070", "#262626"},  {"#b0e0e6", "#3f939e", "#0e3d43"},
    {"#20b2aa", "#127a74", "#032b29"},  {"#ff8c00", "#b36200", "#331c00"},
    {kWhite, "#c4c8ce", kGreyedColour}, {"#c2410c", "#c2410c", kWhite},
    {"#e9ebef", "#9aa1ac", "#30343b"},  {"#0a6f86", "#0a6f86", kWhite},
    {"#4b48b0", "#4b48b0", kWhite},     {"#3b7a37", "#3b7a37", kWhite},
    {"#1a7f37", "#1a7f37", kWhite},     {"#cf222e", "#cf222e", kWhite},
    {"#f2b632", "#b07d0a", "#332400"},  {"#7d47a5", "#7d47a5", kWhite},
    {"#fff3c4", "#d1b44a", "#4a3800"},
};
static_assert(std::size(kTintColours) == row(Tint::retyped));

}  // namespace

Colours default_colours(const Box& box) {
  if (box.tint != Tint::none) return kTintColours[row(box.tint) - 1];
  const OperatorKind kind = box.kind;
  switch (box.shape) {
    case Shape::operation:
      break;
    case Shape::input:
      return {"#e3f4e6", "#5b9a68", "#1d4a28"};
    case Shape::output:
      return {"#fdeedd", "#c98a3f", "#6b3d09"};
    case Shape::module:
      return {"#dde6f5", "#6c84ad", "#1c2f52"};
    case Shape::omitted:
      return {kWhite, "#9aa1ac", "#5b6370"};
    case Shape::stub:
      return {"#f3eefb", "#a48fce", "#4c3780"};
    case Shape::module_frame:
      return {"#f5f8fd", "#a5b5d1", "#1c2f52"};
    case Shape::graph_frame:
      return {"#fffaf4", "#dcab82", "#7a3a10"};
  }
  return {kOperatorColours[row(kind)], kOperatorColours[row(kind)], kWhite};
}

Colours colours_of(const Diagram& diagram, const Box& box) {
  return box.paint == kNone ? default_colours(box) : diagram.palette[box.paint];
}

Index add_to_palette(std::vector<Colours>& palette, const Colours& colours) {
  auto found = std::ranges::find(palette, colours);
  if (found == palette.end()) found = palette.insert(found, colours);
  return static_cast<Index>(found - palette.begin());
}

}  // namespace irlens::diagram
