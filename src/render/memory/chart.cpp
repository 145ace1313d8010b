#include "render/memory/chart.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "analysis/memory/arenas.h"
#include "analysis/memory/lifetimes.h"
#include "analysis/structure/shape_arithmetic.h"
#include "base/arithmetic.h"
#include "base/fail.h"
#include "base/format.h"
#include "base/markup.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/measure.h"
#include "model/names.h"
#include "render/memory/chart_geometry.h"
#include "render/memory/chart_text.h"

namespace irlens::render::chart {
namespace {

constexpr int kChartWidth = 1360;
constexpr int kChartMargin = 14;
constexpr int kSideLeft = kPlotRight + 28;
constexpr int kSideWidth = kChartWidth - kSideLeft - kChartMargin;
constexpr int kFontSize = 11;
constexpr int kLine = 14;
constexpr int kTallPlot = 260;
constexpr int kShortPlot = 110;
constexpr int kBadgeRadius = 7;
constexpr std::size_t kMostListed = 5;
constexpr std::size_t kMostArenas = 6;

// Attributes of text.
constexpr std::string_view kBold = R"( font-weight="bold")";
constexpr std::string_view kFaint = R"( opacity=".7")";
constexpr std::string_view kCentred = R"( text-anchor="middle")";
constexpr std::string_view kRightAligned = R"( text-anchor="end")";
constexpr std::string_view kWarning = R"( class="warning" fill="#b45309")";
constexpr std::string_view kPeakColour = "#dc2626";

// By Buffer::Kind. Inputs and outputs have the hues of their pills in a drawing.
constexpr std::string_view kFills[] = {"#8fb4e8", "#7cc99a", "#f5b06b", "#b99ae0", "#a8a29e"};
constexpr std::string_view kEdges[] = {"#3b6cb3", "#2f7d4f", "#b8651b", "#7048a8", "#57534e"};

std::string link_to(NodeId id) { return concat(" data-node=\"", row(id), '"'); }

std::string link_to(const Buffer& buffer) {
  if (buffer.node != NodeId::none) return link_to(buffer.node);
  return buffer.value == ValueId::none ? "" : concat(" data-value=\"", row(buffer.value), '"');
}

std::size_t count_unknown(const Lifetimes& lifetimes) {
  return std::ranges::count_if(lifetimes.buffers, [](const Buffer& b) { return !b.bytes; });
}

class ChartWriter {
 public:
  ChartWriter(const Model& model, const Lifetimes& lifetimes, const Timeline& timeline)
      : model_(model),
        lifetimes_(lifetimes),
        timeline_(timeline),
        captions_(model),
        peak_(timeline.shown[timeline.peak_column]),
        peak_x_((timeline.x(timeline.peak_column) + timeline.x(timeline.peak_column + 1)) / 2) {
    for (const Buffer& buffer : lifetimes.buffers) {
      if (buffer.first_step <= peak_ && peak_ <= buffer.last_step && buffer.bytes != 0U)
        at_peak_.push_back(&buffer);
    }
    std::ranges::stable_sort(at_peak_, std::greater(), &Buffer::bytes);
    listed_ = std::min<std::size_t>(
        kMostListed, std::ranges::count_if(at_peak_, [](const Buffer* b) { return !!b->bytes; }));
  }

  /// `arenas` has the size of each by its number.
  MemoryChart write(const std::map<std::size_t, std::uint64_t>& arenas,
                    const std::vector<std::string>& warnings) &&;

 private:
  void text(int x, int y, std::string_view words, std::string_view attributes = {});
  void rule(int x1, int y1, int x2, int y2, std::string_view attributes);
  void badge(int x, int y, std::size_t number);
  std::string peak_figure() const;
  void write_heading(const std::vector<std::string>& warnings);
  int write_peak_list(int y);
  Scale begin_plot(std::string_view title, int height, std::uint64_t bytes);
  void write_bands(const std::vector<Band>& bands);
  void write_peak(const std::vector<Band>& bands, const Scale& scale);
  void write_arena(std::size_t number, std::uint64_t bytes, int height);
  void write_total(int height, bool is_alone);
  void write_axis();
  void write_legend();
  std::string step_targets(int top, int bottom) const;

  const Model& model_;
  const Lifetimes& lifetimes_;
  const Timeline& timeline_;
  Captions captions_;
  std::size_t peak_;
  int peak_x_;
  std::vector<const Buffer*> at_peak_;  ///< Largest first, and those of unknown size last.
  std::size_t listed_ = 0;
  std::set<Buffer::Kind> kinds_;
  bool has_merged_bands_ = false;
  int y_ = kChartMargin;  ///< Where the next part starts.
  std::string out_;
};

void ChartWriter::text(int x, int y, std::string_view words, std::string_view attributes) {
  append(out_, "<text x=\"", x, "\" y=\"", y, '"', attributes, '>', escaped_markup(words),
         "</text>\n");
}

void ChartWriter::rule(int x1, int y1, int x2, int y2, std::string_view attributes) {
  append(out_, "<path d=\"M", x1, ' ', y1, 'L', x2, ' ', y2, "\" ", attributes, "/>\n");
}

void ChartWriter::badge(int x, int y, std::size_t number) {
  out_ +=
      formatted(R"(<circle cx="{}" cy="{}" r="{}" fill="{}"/>)", x, y, kBadgeRadius, kPeakColour);
  text(x, y + 4, concat(number), concat(kCentred, kBold, R"( fill="#fff")"));
}

std::string ChartWriter::peak_figure() const {
  return concat(human_bytes(lifetimes_.live_bytes[peak_]), lifetimes_.gaps.empty() ? "" : " + ?");
}

void ChartWriter::write_heading(const std::vector<std::string>& warnings) {
  const bool is_part = timeline_.last - timeline_.first + 1 < lifetimes_.steps.size();
  std::string title = "Activation memory";
  if (model_.entry_graphs().size() > 1)
    append(title, " of ", fitted(printable(model_[lifetimes_.graph].name), kFontSize, kSideWidth));
  append(title, ": ", peak_figure(), " at the peak", is_part ? " of the selected steps" : "",
         lifetimes_.is_planned ? ", in the file's memory plan" : ", a lower bound in file order");
  text(kChartMargin, y_ += kLine, title, concat(kBold, R"( font-size="15")"));
  y_ += 4;
  for (const std::string& warning : warnings) {
    for (const std::string& line : wrapped(warning, kFontSize, kChartWidth - 2 * kChartMargin))
      text(kChartMargin, y_ += kLine, line, kWarning);
  }
}

// Returns where it ends.
int ChartWriter::write_peak_list(int y) {
  constexpr int kIndent = 22;
  constexpr int kSizeWidth = 60;
  const NodeId node = lifetimes_.steps[peak_];
  append(out_, "<g", link_to(node), '>');
  text(kSideLeft, y += kLine + 6, "Live at the peak", kBold);
  for (const std::string& line :
       wrapped(concat("at ", captions_.step(node)), kFontSize, kSideWidth))
    text(kSideLeft, y += kLine, line);
  out_ += "</g>\n";
  for (std::size_t i = 0; i < listed_; ++i) {
    const Buffer& buffer = *at_peak_[i];
    const int x = kSideLeft + kIndent;
    append(out_, "<g", link_to(buffer), "><title>", escaped_markup(captions_.tooltip(buffer)),
           "</title>");
    y += kLine + 6;
    badge(kSideLeft + kBadgeRadius, y - 4, i + 1);
    text(x, y, human_bytes(buffer.bytes.value_or(0)), kBold);
    text(x + kSizeWidth, y,
         fitted(captions_.name(buffer), kFontSize, kSideWidth - kIndent - kSizeWidth));
    for (const std::string& line : {captions_.origin(buffer), captions_.module_of(buffer.node)}) {
      if (!line.empty()) text(x, y += kLine, fitted(line, kFontSize, kSideWidth - kIndent), kFaint);
    }
    out_ += "</g>\n";
  }
  std::uint64_t rest = 0;
  std::size_t unknown = 0;
  for (const Buffer* buffer : std::span(at_peak_).subspan(listed_)) {
    add_saturating(rest, buffer->bytes.value_or(0));
    unknown += buffer->bytes ? 0 : 1;
  }
  if (const std::size_t more = at_peak_.size() - listed_ - unknown; more > 0)
    text(kSideLeft, y += kLine + 6,
         concat("and ", human_bytes(rest), " in ", with_commas(more), " more"));
  if (unknown > 0)
    text(kSideLeft, y += kLine + 6, concat("and ", with_commas(unknown), " of unknown size"),
         kWarning);
  return y;
}

Scale ChartWriter::begin_plot(std::string_view title, int height, std::uint64_t bytes) {
  constexpr int kPixelsPerTick = 56;
  constexpr int kHeadroom = 22;
  text(kPlotLeft, y_ += kLine + 6, title, kBold);
  const Scale scale{y_ + kHeadroom, height, std::max<std::uint64_t>(bytes, 1)};
  y_ = scale.top + height;
  const std::uint64_t tick =
      std::bit_floor(std::max<std::uint64_t>(scale.bytes / (height / kPixelsPerTick + 1), 1));
  for (std::uint64_t i = 0; i <= scale.bytes / tick; ++i) {
    const int y = scale.y(static_cast<double>(i * tick));
    rule(kPlotLeft - 4, y, kPlotRight, y, R"(stroke="currentColor" opacity=".15")");
    text(kPlotLeft - 8, y + 4, human_bytes(i * tick), concat(kRightAligned, kFaint));
  }
  return scale;
}

void ChartWriter::write_bands(const std::vector<Band>& bands) {
  // Edges would hide the fill of narrow columns.
  constexpr std::size_t kMostColumnsWithEdges = kPlotWidth / 3;
  const std::string_view edge = timeline_.shown.size() > kMostColumnsWithEdges ? ".35" : ".6";
  append(out_, R"(<g pointer-events="fill" stroke-width=")", edge, "\">\n");
  for (const Band& band : bands) {
    kinds_.insert(band.kind);
    append(out_, "<path d=\"", band.path, "\" fill=\"", kFills[row(band.kind)], '"');
    if (band.buffer == nullptr) {
      has_merged_bands_ = true;
      out_ += " fill-opacity=\".6\" pointer-events=\"none\"/>\n";
      continue;
    }
    append(out_, " stroke=\"", kEdges[row(band.kind)], '"', link_to(*band.buffer), "><title>",
           escaped_markup(captions_.tooltip(*band.buffer)), "</title></path>\n");
  }
  out_ += "</g>\n";
}

// A line at the peak, and beside it the numbers of the listed buffers.
void ChartWriter::write_peak(const std::vector<Band>& bands, const Scale& scale) {
  constexpr int kReach = 22;
  const std::string stroke = concat("stroke=\"", kPeakColour, '"');
  rule(peak_x_, scale.top - 3, peak_x_, y_, concat(stroke, R"( stroke-dasharray="3 3")"));
  std::vector<std::pair<int, std::size_t>> marks;
  for (const Band& band : bands) {
    const std::size_t place = std::ranges::find(std::span(at_peak_).first(listed_), band.buffer) -
                              std::span(at_peak_).begin();
    if (place < listed_) marks.emplace_back(band.y_at_peak, place + 1);
  }
  std::ranges::sort(marks, std::greater());
  const int x = peak_x_ + (peak_x_ + kReach + kBadgeRadius < kPlotRight ? kReach : -kReach);
  int lowest = y_ - kBadgeRadius;
  for (const auto& [y, number] : marks) {
    lowest = std::min(lowest, y);
    rule(peak_x_, y, x, lowest, stroke);
    badge(x, lowest, number);
    lowest -= 2 * kBadgeRadius + 1;
  }
}

void ChartWriter::write_arena(std::size_t number, std::uint64_t bytes, int height) {
  std::uint64_t highest = bytes;
  for (const Buffer& buffer : lifetimes_.buffers) {
    std::uint64_t end = buffer.offset;
    add_saturating(end, buffer.bytes.value_or(0));
    if (buffer.arena == number) highest = std::max(highest, end);
  }
  const Scale scale =
      begin_plot(concat("Arena ", number, ": each buffer at its offset"), height, highest);
  const std::vector<Band> bands = placed_bands(lifetimes_, number, timeline_, scale);
  write_bands(bands);
  const int y = scale.y(static_cast<double>(bytes));
  rule(kPlotLeft, y, kPlotRight, y, R"(stroke="currentColor")");
  text(kPlotRight, y - 5, concat("arena size ", human_bytes(bytes)), kRightAligned);
  write_peak(bands, scale);
}

void ChartWriter::write_total(int height, bool is_alone) {
  const Scale scale = begin_plot(is_alone ? "Live tensors, stacked" : "All live buffers, stacked",
                                 height, lifetimes_.live_bytes[peak_]);
  const std::vector<Band> bands = stacked_bands(lifetimes_, timeline_, scale);
  write_bands(bands);
  write_peak(bands, scale);
  const std::string label =
      fitted(concat("peak ", peak_figure(), " at ", captions_.step(lifetimes_.steps[peak_])),
             kFontSize, kPlotWidth);
  const int width = diagram::text_width(label, kFontSize);
  text(std::max(kPlotLeft, std::min(peak_x_ - width / 2, kPlotRight - width)), scale.top - 6, label,
       concat(R"( class="peak" fill=")", kPeakColour, '"'));
}

void ChartWriter::write_axis() {
  constexpr std::size_t kMostTicks = 12;
  constexpr int kStripHeight = 6;
  if (const std::string strip = unknown_strip(lifetimes_, timeline_, y_ + 2, kStripHeight);
      !strip.empty()) {
    append(out_, R"(<path class="unknown" fill="#b45309" d=")", strip, "\"/>\n");
    text(kPlotLeft - 8, y_ + kLine, "+ unknown", concat(kRightAligned, kWarning));
    y_ += kStripHeight + 4;
  }
  rule(kPlotLeft, y_, kPlotRight, y_, R"(stroke="currentColor")");
  const std::size_t columns = timeline_.shown.size();
  for (std::size_t column = 0; column < columns; column += (columns - 1) / kMostTicks + 1) {
    const int x = (timeline_.x(column) + timeline_.x(column + 1)) / 2;
    const std::string address = node_address(model_, lifetimes_.steps[timeline_.shown[column]]);
    rule(x, y_, x, y_ + 4, R"(stroke="currentColor")");
    text(x, y_ + kLine + 2, fitted(printable(address), kFontSize, kPlotWidth / kMostTicks),
         concat(kCentred, kFaint));
  }
  y_ += kLine + 6;
  const std::vector<ModuleRun> runs = module_runs(model_, lifetimes_, timeline_, kFontSize);
  for (const ModuleRun& run : runs) {
    const int left = timeline_.x(run.begin);
    const int width = timeline_.x(run.end) - left;
    out_ += formatted(R"(<rect x="{}" y="{}" width="{}" height="{}" opacity=".1"/>)", left, y_,
                      std::max(width - 1, 1), kLine + 2);
    if (!run.label.empty()) text(left + width / 2, y_ + kLine - 2, run.label, kCentred);
  }
  if (!runs.empty()) y_ += kLine + 2;
}

void ChartWriter::write_legend() {
  constexpr int kSwatch = 10;
  y_ += kLine + 4;
  int x = kPlotLeft;
  for (const Buffer::Kind kind : kinds_) {
    out_ += formatted(R"(<rect x="{0}" y="{1}" width="{2}" height="{2}" fill="{3}" stroke="{4}"/>)",
                      x, y_ - kSwatch + 1, kSwatch, kFills[row(kind)], kEdges[row(kind)]);
    text(x + kSwatch + 4, y_, kind_name(kind));
    x += diagram::text_width(kind_name(kind), kFontSize) + 3 * kSwatch;
  }
  const std::size_t steps = timeline_.last - timeline_.first + 1;
  std::string note = concat(counted(steps, "step"), " in order of execution");
  if (steps > timeline_.shown.size()) note += "; a column shows the fullest of its steps";
  if (has_merged_bands_) note += "; paler areas merge small buffers";
  text(kPlotRight, y_, note, concat(kRightAligned, kFaint));
}

// They lie behind the rest, and get the clicks that hit no buffer.
std::string ChartWriter::step_targets(int top, int bottom) const {
  std::string out = "<g class=\"steps\" fill=\"none\" pointer-events=\"all\">\n";
  for (std::size_t column = 0; column < timeline_.shown.size(); ++column) {
    const std::size_t step = timeline_.shown[column];
    const NodeId node = lifetimes_.steps[step];
    append(out, "<path d=\"M", timeline_.x(column), ' ', top, 'H', timeline_.x(column + 1), 'V',
           bottom, 'H', timeline_.x(column), "z\"", link_to(node), "><title>",
           escaped_markup(captions_.step(node)), '\n', lifetimes_.gaps.empty() ? "" : "at least ",
           human_bytes(lifetimes_.live_bytes[step]), " live</title></path>\n");
  }
  return out + "</g>\n";
}

MemoryChart ChartWriter::write(const std::map<std::size_t, std::uint64_t>& arenas,
                               const std::vector<std::string>& warnings) && {
  write_heading(warnings);
  const int top = y_;
  const int list_bottom = write_peak_list(top);
  out_ += "<g pointer-events=\"none\">\n";
  for (const auto& [number, bytes] : arenas)
    write_arena(number, bytes, arenas.size() == 1 ? 2 * kShortPlot : kShortPlot);
  write_total(arenas.empty() ? kTallPlot : kShortPlot, arenas.empty());
  write_axis();
  const std::string targets = step_targets(top + 2 * kLine, y_);
  write_legend();
  const int height = std::max(y_, list_bottom) + kChartMargin;
  return {formatted(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" )"
                    R"(viewBox="0 0 {0} {1}" color="#1f2937" fill="currentColor" font-size="{2}" )"
                    R"(font-family="Helvetica,Arial,'Liberation Sans',sans-serif">)"
                    "\n"
                    R"(<rect class="paper" width="{0}" height="{1}" fill="#fff"/>)"
                    "\n{3}{4}</g>\n</svg>\n",
                    kChartWidth, height, kFontSize, targets, out_),
          {kChartWidth, height}};
}

Lifetimes selected_lifetimes(const Model& model, const Selection& selection) {
  if (selection.is_everything()) return largest_lifetimes(model);
  for (const GraphId entry : model.entry_graphs()) {
    if (std::ranges::any_of(model[entry].nodes, [&](NodeId id) { return selection.shows(id); }))
      return {model, entry};
  }
  fail("the selected nodes are in a function; select its calls to draw their memory");
}

Timeline selected_timeline(const Lifetimes& lifetimes, const Selection& selection) {
  const std::vector<NodeId>& steps = lifetimes.steps;
  const auto is_shown = [&](NodeId id) { return selection.shows(id); };
  const auto first = std::ranges::find_if(steps, is_shown);
  if (first == steps.end()) fail("there is no memory to draw: none of these nodes runs");
  const auto end = std::ranges::find_if(std::views::reverse(steps), is_shown).base();
  return {lifetimes, static_cast<std::size_t>(first - steps.begin()),
          static_cast<std::size_t>(end - steps.begin() - 1)};
}

// The few bytes that compute shapes are known in any model, and alone they make no chart.
void require_sizes(const Model& model, const Lifetimes& lifetimes) {
  if (count_unknown(lifetimes) == 0) return;
  const std::vector<bool> shapes = shape_arithmetic(model);
  if (std::ranges::any_of(lifetimes.buffers, [&](const Buffer& buffer) {
        return buffer.bytes.value_or(0) > 0 &&
               (buffer.node == NodeId::none || shapes.empty() || !shapes[row(buffer.node)]);
      }))
    return;
  const std::string why = join(lifetimes.gaps, "; ");
  fail("cannot draw memory, because no activation has a known size: {}{}", why,
       why.find("--dim") == std::string::npos ? "; --dim and --input-shape set sizes" : "");
}

}  // namespace
}  // namespace irlens::render::chart

namespace irlens::render {

MemoryChart memory_chart(const Model& original, const Model& shown, share::Filter& filter,
                         const Selection& selection) {
  const Lifetimes lifetimes = chart::selected_lifetimes(original, selection);
  const chart::Timeline timeline = chart::selected_timeline(lifetimes, selection);
  chart::require_sizes(original, lifetimes);

  std::vector<std::string> warnings;
  if (const std::size_t unknown = chart::count_unknown(lifetimes); unknown > 0) {
    warnings.push_back(concat("Not drawn: ", counted(unknown, "buffer"),
                              " of unknown size, out of ", with_commas(lifetimes.buffers.size()),
                              ". The real peak may be higher, and elsewhere."));
  }
  for (const std::string& gap : lifetimes.gaps)
    warnings.push_back(concat("Unknown: ", filter.with_short_paths(gap), '.'));
  if (const std::size_t graphs = original.entry_graphs().size(); graphs > 1)
    warnings.push_back(concat("This is one of ", graphs, " graphs; --graph picks another."));

  std::map<std::size_t, std::uint64_t> arenas;
  for (const ArenaUse& arena : arena_uses(original, lifetimes)) {
    if (arena.bytes > 0) arenas[arena.number] = arena.bytes;
  }
  if (arenas.size() > chart::kMostArenas) {
    warnings.push_back(concat("The first ", chart::kMostArenas, " of ", arenas.size(),
                              " arenas are drawn; the stack has the buffers of all."));
    arenas.erase(std::next(arenas.begin(), chart::kMostArenas), arenas.end());
  }
  return chart::ChartWriter(shown, lifetimes, timeline).write(arenas, warnings);
}

}  // namespace irlens::render
