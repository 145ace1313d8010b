#include "requests/selection.h"

#include "base/fail.h"

namespace irlens::requests {

Options SelectingRequest::options() {
  const Options selection = {
      {"--node NODE", &query_.nodes,
       "A node by name, result or index; a glob; or a range such as 10..20"},
      {"--around NODE", &query_.around, "A node with its neighbours"},
      Option("--radius N", &radius_, "How many edges away --around reaches (default 1)")
          .needs("around", "needs a node to start from"),
      {"--between NODE NODE", &query_.between, "Every path from one node to another"},
      {"--op PATTERN", &query_.ops, "Only these operators, such as Conv,Gemm or 'conv*'"},
      {"--scope MODULE", &query_.scopes, "Only this module, such as layers.0"},
  };
  return own_options() + under_heading("Selection", selection);
}

// A query with only empty lists selects the whole model, which is not what `node=[]` asks for.
void SelectingRequest::validate_further() {
  const bool picks_nodes = was_given("node") || was_given("around") || was_given("between");
  const bool has_nodes = !query_.nodes.empty() || !query_.around.empty() || !query_.between.empty();
  if ((picks_nodes && !has_nodes) || (was_given("op") && query_.ops.empty()) ||
      (was_given("scope") && query_.scopes.empty()))
    fail("the selection is an empty list, so it has no node");
}

Selection SelectingRequest::select(const Model& model) const {
  Query query = query_;
  query.radius = radius_.value_or(query.radius);
  return {model, query};
}

}  // namespace irlens::requests
