#include "exercise.h"

#include <algorithm>
#include <stdexcept>

#include "compat/polygraphy/report.h"
#include "irlens/check.h"
#include "irlens/diff.h"
#include "irlens/draw.h"
#include "irlens/explain.h"
#include "irlens/load.h"
#include "irlens/print.h"

namespace irlens {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void compare_with(const Model& model, const Model& part) {
  const auto is_incomplete = [](const Diagnostic& d) {
    return d.kind == Diagnostic::Kind::incomplete;
  };
  if (std::ranges::any_of(model.diagnostics(), is_incomplete)) return;
  const Diff found = diff(model, part);
  diff_text(found, true);
  diff_json(found);
  draw(merged(found), DrawFormat::svg);
}

}  // namespace

void use_in_every_way(const Model& model) {
  const PrintOptions options{.attributes = true, .weights = true, .source = true};
  std::string text = summary(model) + listing(model, options) + stats(model, options) +
                     report(model, check(model));
  if (!model.nodes().empty()) text += explain(model, NodeId{0});
  require(std::ranges::none_of(text, [](unsigned char c) { return c < ' ' && c != '\n'; }),
          "text holds no control character");
  const std::string stored = snapshot(model, options);
  require(snapshot(load_bytes(stored), options) == stored, "a snapshot opens as it was written");
  polygraphy::onnx_report(model, {.layers = true, .attrs = true, .weights = true});
  polygraphy::unbounded_shapes_report(model);
  polygraphy::engine_report(model, {.layers = true, .attrs = true});
  lazy_listing(model);
  draw(model, DrawFormat::dot, {.lazy_style = true});
  draw(model, DrawFormat::svg);
  draw(model, stored.size() % 4 == 0 ? DrawFormat::html : DrawFormat::json, {.depth = 1});
  const auto nodes = model[model.main_graph()].nodes;
  if (nodes.size() < 3) return compare_with(model, model);
  const Selection some(model, {.around = {'#' + std::to_string(model[nodes[2]].index)}});
  draw(model, DrawFormat::dot, {.selection = some});
  compare_with(model, load_bytes(snapshot(model, {.selection = some})));
}

}  // namespace irlens
