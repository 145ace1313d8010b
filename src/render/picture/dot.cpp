// Writes a diagram in Graphviz's DOT language.

#include "base/buckets.h"
#include "base/markup.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/graphviz.h"
#include "diagram/palette.h"
#include "render/picture/pictures.h"

namespace irlens::render {
namespace {

using diagram::Box;
using diagram::Diagram;
using diagram::Link;
using diagram::Shape;
using layout::Index;
using layout::kNone;

std::string tooltip(std::string_view text) { return dot_string({shortened(text, kTooltipLimit)}); }

void write_boxes(std::string& out, const Diagram& diagram, const Buckets<Index>& contents,
                 Index frame, const std::string& indent) {
  for (const Index index : contents[frame == kNone ? diagram.boxes.size() : frame]) {
    const Box& box = diagram.boxes[index];
    const diagram::Colours colours = diagram::colours_of(diagram, box);
    append(out, indent, box.is_frame() ? "subgraph " : "", graphviz_name(diagram, index));
    if (box.is_frame()) append(out, " {\n", indent, "  graph");
    append(out, " [label=", dot_string(label_lines(box)), ", tooltip=", tooltip(box.tooltip),
           ", fillcolor=\"", colours.header, "\", fontcolor=\"", colours.title, "\", color=\"",
           box.is_focus ? diagram::kFocusColour : colours.border, '"');
    if (box.is_focus) out += ", penwidth=3";
    if (box.is_repeated && !box.is_frame()) out += ", peripheries=2";
    if (box.shape == Shape::omitted) out += ", style=\"rounded,dashed\"";
    if (colours.is_dashed) out += ", style=\"rounded,filled,dashed\"";
    if (box.is_frame()) out += ", style=\"rounded,filled\", labeljust=l";
    out += "];\n";
    if (box.is_frame()) {
      write_boxes(out, diagram, contents, index, indent + "  ");
      append(out, indent, "}\n");
    }
  }
}

// Graphviz expands backslash escapes such as \G in HTML-like labels too.
std::string html_label_text(std::string_view text) {
  std::string doubled;
  for (const char c : text) doubled.append(c == '\\' ? 2 : 1, c);
  return escaped_markup(doubled);
}

// The legend is the graph's label, so that it adds no node.
void write_legend(std::string& out, const diagram::Legend& legend) {
  const auto write_line = [&](std::string_view text) {
    append(out, R"(    <tr><td colspan="2" align="left">)", html_label_text(text), "</td></tr>\n");
  };
  out += "  graph [labelloc=t, labeljust=l, label=<<table border=\"0\">\n";
  if (!legend.title.empty()) write_line(legend.title);
  for (const auto& [label, colours] : legend.entries) {
    append(out, R"(    <tr><td width="20" border="1" bgcolor=")", colours.header, "\" color=\"",
           colours.border, colours.is_dashed ? "\" style=\"dashed" : "",
           R"("></td><td align="left">)", html_label_text(label), "</td></tr>\n");
  }
  for (const std::string& note : legend.notes) write_line(note);
  out += "  </table>>];\n";
}

}  // namespace

std::string to_dot(const Diagram& diagram) {
  std::string out = concat(
      "digraph ", dot_string({diagram.title}), " {\n",
      "  graph [compound=true, fontname=Helvetica, fontsize=12, nodesep=0.25, ranksep=0.35];\n"
      "  node [shape=box, style=\"rounded,filled\", fontname=Helvetica, fontsize=10, height=0.3];\n"
      "  edge [fontname=Helvetica, fontsize=9, arrowsize=0.6, color=\"",
      diagram::kLineColour, "\"];\n");
  const Buckets<Index> contents(diagram.boxes.size() + 1, [&](auto add) {
    for (Index box = 0; box < diagram.boxes.size(); ++box) {
      const Index frame = diagram.boxes[box].frame;
      add(frame == kNone ? diagram.boxes.size() : frame, box);
    }
  });
  write_boxes(out, diagram, contents, kNone, "  ");

  const std::vector<Index> anchors = edge_anchors(diagram);
  for (const Link& link : diagram.links) {
    const diagram::Net& net = diagram.nets[link.net];
    append(out, "  ", graphviz_name(diagram, net.source), " -> ",
           graphviz_name(diagram, anchors[link.target]), " [tooltip=", tooltip(net.name));
    if (!net.label.empty()) append(out, ", label=", dot_string({net.label}));
    if (link.position != kNone) append(out, ", headlabel=\"", link.position, '"');
    if (link.style != Link::Style::operand) out += ", style=dashed";
    if (link.style == Link::Style::owns)
      append(out, ", lhead=", graphviz_name(diagram, link.target));
    if (net.is_bundle) out += ", penwidth=2";
    out += "];\n";
  }
  if (!diagram.legend.entries.empty()) write_legend(out, diagram.legend);
  return out += "}\n";
}

}  // namespace irlens::render
