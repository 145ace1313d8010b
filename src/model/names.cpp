#include "model/names.h"

#include "base/ascii.h"
#include "base/strings.h"
#include "base/unicode.h"

namespace irlens {

std::string node_address(const Model& model, NodeId id) {
  const Node& node = model[id];
  const Graph& graph = model[node.graph];
  if (node.graph == model.main_graph()) return concat('#', node.index);
  if (graph.parent == NodeId::none) return concat('#', printable(graph.name), '/', node.index);
  std::string_view role;
  for (const Subgraph& subgraph : model[graph.parent].subgraphs) {
    if (subgraph.graph == node.graph) role = subgraph.name;
  }
  return concat(node_address(model, graph.parent), '/', printable(role), '/', node.index);
}

std::string describe(const Model& model, NodeId id) {
  constexpr std::size_t kLimit = 100;
  const Node& node = model[id];
  std::string out = concat(node_address(model, id), ' ', printable(shortened(node.op, kLimit)));
  if (!node.name.empty()) append(out, ' ', in_quotes(shortened(node.name, kLimit)));
  return out;
}

std::string_view to_string(Value::Kind kind) {
  constexpr std::string_view kNames[] = {"result", "input", "weight", "undefined"};
  return kNames[row(kind)];
}

std::string qualified_op(const Node& node) {
  return node.domain.empty() ? std::string(node.op) : concat(node.domain, "::", node.op);
}

std::string shown_op(const Node& node) {
  return node.is_implied ? concat('(', node.op, ')') : std::string(node.op);
}

std::string_view bare_op(std::string_view op) {
  // MLIR's `torch.aten.add.Tensor` and `vhlo.add_v1`.
  if (op.starts_with("torch.aten.") || op.starts_with("torch.prim"))
    op.remove_prefix(op.find('.') + 1);
  if (op.starts_with("vhlo.")) op = op.substr(0, op.rfind("_v"));
  const std::size_t colons = op.rfind("::");
  op.remove_prefix(colons == std::string_view::npos ? op.find('.') + 1 : colons + 2);
  return op.substr(0, op.find('.'));
}

std::string_view scope_label(const Model& model, ScopeId id) {
  const Scope& scope = model[id];
  const Scope* named = &scope;
  while (named->depth > 1 && is_digit(named->name[0])) {
    named = &model[named->parent];
  }
  return scope.path.substr(named->path.size() - named->name.size());
}

std::string_view relative_scope_name(std::string_view outer, std::string_view inner) {
  const bool extends = !outer.empty() && inner.size() > outer.size() + 1 &&
                       inner.starts_with(outer) && inner[outer.size()] == '.';
  return extends ? inner.substr(outer.size() + 1) : inner;
}

}  // namespace irlens
