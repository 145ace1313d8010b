#include "irlens/draw.h"

#include "analysis/discovery/discover.h"
#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "compat/lazy/notation.h"
#include "diagram/build.h"
#include "diagram/colouring_table.h"
#include "diagram/measure.h"
#include "os/output_file.h"
#include "render/memory/chart.h"
#include "render/page/page.h"
#include "render/picture/pictures.h"
#include "share/shareable.h"

namespace irlens {
namespace {

DrawFormat format_of(const std::filesystem::path& path) {
  const std::string extension = lowercase(path.extension().string());
  if (extension == ".svg") return DrawFormat::svg;
  if (extension == ".dot" || extension == ".gv") return DrawFormat::dot;
  if (extension == ".json") return DrawFormat::json;
  if (extension == ".png") return DrawFormat::png;
  if (extension == ".html" || extension == ".htm") return DrawFormat::html;
  fail("cannot tell what to write to {}; end its name in .html, .svg, .png, .dot or .json",
       path.string());
}

layout::Layout layout_of(const diagram::Diagram& diagram) {
  announce("laying out");
  layout::Layout layout = layout::arrange(diagram::measure(diagram));
  announce("writing");
  return layout;
}

share::Filter picture_filter(const DrawOptions& options) {
  return share::Filter(share::keep_for(options.weights, options.redact, share::Keep::few_numbers));
}

diagram::Diagram diagram_of(const Model& original, const DrawOptions& options) {
  share::Filter filter = picture_filter(options);
  if (options.weights) fail("--weights is for a page; end the name in .html");
  filter.drop_long_notes();
  Model shown = filter.model(original);
  announce("drawing");
  if (auto grouped = options.flat ? std::nullopt : with_discovered_modules(shown))
    shown = std::move(*grouped);
  const auto colouring = diagram::ColouringTable(original, shown, options, filter).for_picture();
  diagram::Diagram diagram =
      diagram::build(shown, options, colouring ? colouring->series() : nullptr);
  colouring ? diagram::apply_colouring(*colouring, diagram)
            : diagram::explain_tints(shown, diagram);
  return diagram;
}

std::string memory_picture(const Model& original, DrawFormat format, const DrawOptions& options) {
  if (format != DrawFormat::svg && format != DrawFormat::png)
    fail("--memory draws a chart; end the name in .svg, .png or .html");
  if (options.weights || options.flat || options.depth || options.all_edges || options.data ||
      !options.colour.empty()) {
    fail(
        "--weights, --flat, --depth, --all-edges, --data and --colour are for the graph; with "
        "--memory, leave them out or end the name in .html");
  }
  share::Filter filter = picture_filter(options);
  filter.drop_long_notes();
  const Model shown = filter.model(original);
  announce("drawing");
  render::MemoryChart chart = render::memory_chart(original, shown, filter, options.selection);
  return format == DrawFormat::png ? render::svg_to_png(chart.svg, chart.size)
                                   : std::move(chart.svg);
}

}  // namespace

std::string draw(const Model& model, DrawFormat format, const DrawOptions& options) {
  if (options.memory && options.lazy_style) fail("the lazy style has no memory chart");
  if (options.memory && format != DrawFormat::html) return memory_picture(model, format, options);
  if (options.lazy_style) {
    if (format != DrawFormat::dot)
      fail("the lazy style is drawn only as DOT; end the name in .dot");
    if (options.data || !options.colour.empty())
      fail("the lazy style has no colours; leave out --colour and --data");
    // The output must equal what PyTorch writes, so it is filtered only on request.
    return options.redact
               ? render::lazy_dot(picture_filter(options).model(model), options.selection)
               : render::lazy_dot(model, options.selection);
  }
  if (format == DrawFormat::html) {
    announce("making the page");
    return render::to_page(model, options);
  }
  const diagram::Diagram diagram = diagram_of(model, options);
  if (format == DrawFormat::dot) return render::to_dot(diagram);
  const layout::Layout layout = layout_of(diagram);
  if (format == DrawFormat::json) return render::to_json0(diagram, layout);
  std::string svg;
  render::write_svg(diagram, layout, [&](std::string_view piece) { svg += piece; });
  if (format == DrawFormat::png) return render::svg_to_png(svg, render::svg_size(diagram, layout));
  return svg;
}

void draw_to_file(const Model& model, const std::filesystem::path& path,
                  const DrawOptions& options) {
  const DrawFormat format = format_of(path);
  if (format != DrawFormat::svg || options.lazy_style || options.memory)
    return write_file(path, draw(model, format, options));
  const diagram::Diagram diagram = diagram_of(model, options);
  const layout::Layout layout = layout_of(diagram);
  write_file_in_pieces(path, [&](const Sink& sink) { render::write_svg(diagram, layout, sink); });
}

}  // namespace irlens
