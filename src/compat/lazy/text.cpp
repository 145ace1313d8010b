#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "compat/lazy/notation.h"
#include "irlens/print.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens {
namespace {

void write_node(std::string& out, const render::LazyNode& node) {
  append(out, "  %", node.number, " = ", node.shapes, ' ', node.op, '(');
  append_joined(out, node.operands, ", ", [&](const render::LazyNode::Use& use) {
    append(out, '%', use.number);
    if (use.result) append(out, '.', *use.result);
  });
  out += ')';
  if (node.tail) {
    out += *node.tail;
  } else {
    for (const auto& [name, value] : node.attributes) append(out, ", ", name, '=', value);
  }
  out += '\n';
}

}  // namespace

// The notation has no nesting, so each subgraph is a further block, named as XLA's dumps do.
std::string lazy_listing(const Model& model, const PrintOptions& options) {
  const std::vector<bool> in_view = graphs_in_view(model);
  const bool are_named = std::ranges::count(in_view, true) > 1 && model.info().format != "lazy-ir";
  std::string out;
  for (const GraphId id : graph_ids(model)) {
    if (!in_view[row(id)]) continue;
    const std::vector<render::LazyNode> nodes = render::lazy_nodes(model, id, options.selection);
    if (nodes.empty() && !options.selection.is_everything()) continue;
    if (!out.empty()) out += '\n';
    if (are_named) append(out, "Graph Name: ", printable(model[id].name), '\n');
    out += "IR {\n";
    for (const render::LazyNode& node : nodes) write_node(out, node);
    out += "}\n";
  }
  return out;
}

}  // namespace irlens
