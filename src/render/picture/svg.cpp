// Writes a diagram and its layout as SVG, in pieces, so that a large picture is never whole in
// memory.

#include <algorithm>
#include <set>

#include "base/buckets.h"
#include "base/format.h"
#include "base/markup.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/measure.h"
#include "diagram/palette.h"
#include "render/picture/pictures.h"

namespace irlens::render {
namespace {

using diagram::Box;
using diagram::kHeaderHeight;
using diagram::kPadding;
using diagram::Link;
using diagram::Shape;
using layout::Index;
using layout::kNone;
using layout::Position;
using layout::Rect;

constexpr int kRadius = 5;
constexpr int kTitleBaseline = 15;
constexpr int kRowBaseline = 10;
constexpr int kLabelBaseline = 11;
constexpr int kFocusGap = 3;
constexpr int kLegendMargin = 16;
constexpr int kLegendLineHeight = 16;
constexpr int kLegendBaseline = 12;
constexpr int kSwatchWidth = 20;
constexpr int kSwatchHeight = 12;
constexpr int kSwatchRadius = 2;

// Pixel centres lie at halves, so the drawing is shifted to keep one-pixel lines sharp.
constexpr std::string_view kPreamble = R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="-.5 -.5 {0} {1}">
<style>
text{{font-family:Helvetica,Arial,"Liberation Sans",sans-serif;font-size:{2}px;fill:#1f2937}}
.title{{font-size:{3}px;font-weight:bold}}
.badge{{font-size:{4}px;text-anchor:end;fill-opacity:.75}}
.frame .badge{{text-anchor:start}}
.label{{font-size:{4}px;fill:#4b5563}}
.position{{font-size:{4}px;fill:#b45309}}
.dim{{fill:#6b7280}}
.operand{{font-weight:bold}}
.line{{fill:none;stroke:{5}}}
.arrow{{fill:{5}}}
.bundle{{stroke-width:2.4}}
.dashed{{stroke-dasharray:4 3}}
.focus{{fill:none;stroke:{6};stroke-width:3}}
)svg";

class SvgWriter {
 public:
  SvgWriter(const diagram::Diagram& diagram, const layout::Layout& layout, const Sink& sink)
      : diagram_(diagram), layout_(layout), sink_(sink), drawn_(layout.points.size()) {}
  void write();

 private:
  void end_group();
  void write_text_element(std::string_view css_class, int x, int y, std::string_view text);
  void write_rect(std::string_view css_class, const Rect& rect, int radius);
  void write_tooltip(std::string_view text);
  void write_styles();
  void write_frame(const Box& box, const Rect& rect);
  void write_body(const Box& box, const Rect& rect);
  void write_box(const Box& box, const Rect& rect);
  void write_legend();
  void write_route(Index end);
  void write_arrow(const layout::Route& route);
  void write_net(Index net, std::span<const Index> links);

  const diagram::Diagram& diagram_;
  const layout::Layout& layout_;
  const Sink& sink_;
  std::vector<bool> drawn_;
  std::string out_;
};

// Boxes with the same number share a CSS class. Its decimal digits are the tint, shape and kind.
int style_number(const Box& box) {
  constexpr Index kPerShape = 100;
  constexpr Index kPerTint = 100'000;
  constexpr Index kFirstPaint = 100 * kPerTint;
  return static_cast<int>(box.paint != kNone ? kFirstPaint + box.paint
                                             : row(box.tint) * kPerTint +
                                                   row(box.shape) * kPerShape + row(box.kind));
}

PictureSize legend_size(const diagram::Legend& legend) {
  int width = diagram::bold_width(legend.title, diagram::kTitleSize);
  for (const diagram::Legend::Entry& entry : legend.entries)
    width = std::max(
        width, kSwatchWidth + kPadding + diagram::text_width(entry.label, diagram::kTextSize));
  for (const std::string& note : legend.notes)
    width = std::max(width, diagram::text_width(note, diagram::kTextSize));
  const std::size_t lines =
      (legend.title.empty() ? 0 : 1) + legend.entries.size() + legend.notes.size();
  return {width + 2 * kPadding, static_cast<int>(lines) * kLegendLineHeight + 2 * kPadding};
}

void SvgWriter::end_group() {
  constexpr std::size_t kPieceBytes = 128 << 10;
  checkpoint();
  out_ += "</g>\n";
  if (out_.size() < kPieceBytes) return;
  sink_(out_);
  out_.clear();
}

void SvgWriter::write_text_element(std::string_view css_class, int x, int y,
                                   std::string_view text) {
  if (text.empty()) return;
  append(out_, "<text class=\"", css_class, "\" x=\"", x, "\" y=\"", y, "\">");
  append_markup(out_, text);
  out_ += "</text>";
}

void SvgWriter::write_rect(std::string_view css_class, const Rect& rect, int radius) {
  append(out_, "<rect class=\"", css_class, "\" x=\"", rect.x, "\" y=\"", rect.y, "\" width=\"",
         rect.width, "\" height=\"", rect.height, "\" rx=\"", radius, "\"/>");
}

void SvgWriter::write_tooltip(std::string_view text) {
  if (text.empty()) return;
  out_ += "<title>";
  if (text.size() <= kTooltipLimit) {
    append_markup(out_, text);
  } else {
    append_markup(out_, shortened(text, kTooltipLimit));
  }
  out_ += "</title>";
}

void SvgWriter::write_styles() {
  const PictureSize size = svg_size(diagram_, layout_);
  out_ += formatted(kPreamble, size.width, size.height, diagram::kTextSize, diagram::kTitleSize,
                    diagram::kSmallSize, diagram::kLineColour, diagram::kFocusColour);
  std::set<int> written;
  for (const Box& box : diagram_.boxes) {
    if (!written.insert(style_number(box)).second) continue;
    const diagram::Colours colours = diagram::colours_of(diagram_, box);
    out_ += formatted(
        ".s{0} .head{{fill:{1};stroke:{2}}}.s{0} .body{{fill:#fff;stroke:{2}}}"
        ".s{0} .title,.s{0} .plain,.s{0} .badge{{fill:{3}}}\n",
        style_number(box), colours.header, colours.border, colours.title);
    if (colours.is_dashed)
      out_ += formatted(".s{0} .head,.s{0} .body{{stroke-dasharray:4 3}}\n", style_number(box));
    if (box.tint == diagram::Tint::disabled && box.paint == kNone) {
      out_ += formatted(".s{0} text,.s{0} .dim{{fill:{1}}}\n", style_number(box), colours.title);
    }
  }
  out_ += "</style>\n";
}

void SvgWriter::write_frame(const Box& box, const Rect& rect) {
  append(out_, "<g class=\"frame s", style_number(box), "\">");
  write_tooltip(box.tooltip);
  for (int copy = box.is_repeated ? 2 : 0; copy >= 0; --copy) {
    const int shift = copy * diagram::kStackOffset;
    write_rect("head", {rect.x + shift, rect.y + shift, rect.width, rect.height}, kRadius + 3);
  }
  const int x = rect.x + kPadding + 2;
  write_text_element("title", x, rect.y + kTitleBaseline + 1, box.title);
  write_text_element("badge", x + diagram::bold_width(box.title, diagram::kTitleSize) + 4,
                     rect.y + kTitleBaseline + 1, box.badge);
  end_group();
}

void SvgWriter::write_body(const Box& box, const Rect& rect) {
  write_rect("body", rect, kRadius);
  append(out_, "<path class=\"head\" d=\"M", rect.x, ' ', rect.y + kHeaderHeight, 'v',
         kRadius - kHeaderHeight, "a5 5 0 0 1 5-5h", rect.width - 2 * kRadius, "a5 5 0 0 1 5 5v",
         kHeaderHeight - kRadius, "z\"/>");
  int y = rect.y + kHeaderHeight + diagram::kBodyPadding + kRowBaseline;
  write_text_element("dim", rect.x + kPadding, y, box.subtitle);
  if (!box.subtitle.empty()) y += diagram::kRowHeight;
  for (const diagram::Row& row : box.rows) {
    append(out_, "<text x=\"", rect.x + kPadding, "\" y=\"", y, "\">");
    if (!row.key.empty()) {
      out_ += row.is_operand ? "<tspan class=\"operand\">" : "<tspan class=\"dim\">";
      append_markup(out_, row.key);
      out_ += "</tspan> ";
    }
    append_markup(out_, row.value);
    out_ += "</text>";
    y += diagram::kRowHeight;
  }
}

void SvgWriter::write_box(const Box& box, const Rect& rect) {
  append(out_, "<g class=\"node s", style_number(box), "\">");
  write_tooltip(box.tooltip);
  const bool has_body = !box.subtitle.empty() || !box.rows.empty();
  const bool is_pill = box.shape != Shape::operation && box.shape != Shape::module;
  const int radius = is_pill ? kHeaderHeight / 2 : kRadius;
  for (int copy = box.is_repeated ? 2 : 0; copy > 0; --copy) {
    const int shift = copy * diagram::kStackOffset;
    const int rise = box.shape == Shape::output ? -shift : shift;
    write_rect("head", {rect.x + shift, rect.y - rise, rect.width, rect.height}, radius);
  }
  if (box.is_focus) {
    write_rect("focus",
               {rect.x - kFocusGap, rect.y - kFocusGap, rect.width + 2 * kFocusGap,
                rect.height + 2 * kFocusGap},
               radius + kFocusGap);
  }
  if (has_body) {
    write_body(box, rect);
  } else {
    write_rect(box.shape == Shape::omitted ? "head dashed" : "head", rect, radius);
  }
  const bool is_light = box.shape == Shape::stub || box.shape == Shape::omitted;
  const int slack = is_pill && box.badge.empty() && !is_light
                        ? rect.width - diagram::bold_width(box.title, diagram::kTitleSize)
                        : 2 * kPadding;
  write_text_element(is_light ? "plain" : "title", rect.x + slack / 2, rect.y + kTitleBaseline,
                     box.title);
  write_text_element("badge", rect.x + rect.width - kPadding + 1, rect.y + kTitleBaseline,
                     box.badge);
  end_group();
}

void SvgWriter::write_legend() {
  const diagram::Legend& legend = diagram_.legend;
  const PictureSize size = legend_size(legend);
  append(out_, R"(<g class="legend"><g fill="#fff" stroke=")", diagram::kGreyedColour, "\">");
  write_rect("border", {layout_.width, kLegendMargin, size.width, size.height}, kRadius);
  out_ += "</g>";
  const int x = layout_.width + kPadding;
  int y = kLegendMargin + kPadding;
  const auto write_line = [&](std::string_view css_class, int indent, std::string_view text) {
    write_text_element(css_class, x + indent, y + kLegendBaseline, text);
    y += kLegendLineHeight;
  };
  if (!legend.title.empty()) write_line("title", 0, legend.title);
  for (const auto& [label, colours] : legend.entries) {
    append(out_, "<g fill=\"", colours.header, "\" stroke=\"", colours.border, "\">");
    write_rect(colours.is_dashed ? "swatch dashed" : "swatch",
               {x, y + (kLegendLineHeight - kSwatchHeight) / 2, kSwatchWidth, kSwatchHeight},
               kSwatchRadius);
    out_ += "</g>";
    write_line("entry", kSwatchWidth + kPadding, label);
  }
  for (const std::string& note : legend.notes) write_line("dim", 0, note);
  end_group();
}

// Draws a route from its end back to the source, or to where an earlier route of the net has drawn
// the trunk.
void SvgWriter::write_route(Index end) {
  append(out_, 'M', layout_.points[end].at.x, ' ', layout_.points[end].at.y);
  for (Index p = end; !drawn_[p] && layout_.points[p].previous != kNone;
       p = layout_.points[p].previous) {
    drawn_[p] = true;
    const Position from = layout_.points[p].at;
    const Position to = layout_.points[layout_.points[p].previous].at;
    if (from.x == to.x) {
      append(out_, 'V', to.y);
    } else if (from.y == to.y) {
      append(out_, 'H', to.x);
    } else {
      const auto [first, second] = layout::controls(from, to);
      append(out_, 'C', first.x, ' ', first.y, ' ', second.x, ' ', second.y, ' ', to.x, ' ', to.y);
    }
  }
}

void SvgWriter::write_arrow(const layout::Route& route) {
  Index tip = route.end;
  while (route.reversed && layout_.points[tip].previous != kNone)
    tip = layout_.points[tip].previous;
  const layout::Point& point = layout_.points[tip];
  append(out_, 'M', point.at.x, ' ', point.at.y);
  if (route.reversed) {
    out_ += "l-3 7h6z";
  } else {
    out_ += layout_.points[point.previous].at.y == point.at.y ? "l7-3v6z" : "l-3-7h6z";
  }
}

void SvgWriter::write_net(Index net, std::span<const Index> links) {
  if (links.empty()) return;
  const diagram::Net& value = diagram_.nets[net];
  out_ += "<g class=\"edge\">";
  write_tooltip(value.name);
  // Solid routes come first, so that a shared trunk is solid.
  for (const bool dashed : {false, true}) {
    const auto has_style = [&](Index link) {
      return dashed == (diagram_.links[link].style != Link::Style::operand);
    };
    if (std::ranges::none_of(links, has_style)) continue;
    append(out_, "<path class=\"line", dashed ? " dashed" : "", value.is_bundle ? " bundle" : "",
           "\" d=\"");
    for (const Index link : links) {
      if (has_style(link)) write_route(layout_.routes[link].end);
    }
    out_ += "\"/>";
  }
  out_ += "<path class=\"arrow\" d=\"";
  for (const Index link : links) write_arrow(layout_.routes[link]);
  out_ += "\"/>";
  if (const auto at = layout_.labels[net]) {
    write_text_element("label", at->x, at->y + kLabelBaseline, value.label);
  }
  for (const Index link : links) {
    const Index position = diagram_.links[link].position;
    if (position == kNone || layout_.routes[link].reversed) continue;
    const Position tip = layout_.points[layout_.routes[link].end].at;
    write_text_element("position", tip.x + 4, tip.y - 2, concat(position));
  }
  end_group();
}

void SvgWriter::write() {
  write_styles();
  write_tooltip(diagram_.title);
  out_ += "<rect x=\"-.5\" y=\"-.5\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n";
  for (Index i = 0; i < diagram_.boxes.size(); ++i) {
    if (diagram_.boxes[i].is_frame()) write_frame(diagram_.boxes[i], layout_.boxes[i]);
  }
  for (Index i = 0; i < diagram_.boxes.size(); ++i) {
    if (!diagram_.boxes[i].is_frame()) write_box(diagram_.boxes[i], layout_.boxes[i]);
  }
  const Buckets<Index> links = diagram_.links_by_net();
  for (Index net = 0; net < diagram_.nets.size(); ++net) write_net(net, links[net]);
  if (!diagram_.legend.entries.empty()) write_legend();
  sink_(out_ += "</svg>\n");
}

}  // namespace

PictureSize svg_size(const diagram::Diagram& diagram, const layout::Layout& layout) {
  if (diagram.legend.entries.empty()) return {layout.width, layout.height};
  const PictureSize legend = legend_size(diagram.legend);
  return {layout.width + legend.width + kLegendMargin,
          std::max(layout.height, legend.height + 2 * kLegendMargin)};
}

void write_svg(const diagram::Diagram& diagram, const layout::Layout& layout, const Sink& sink) {
  SvgWriter(diagram, layout, sink).write();
}

}  // namespace irlens::render
