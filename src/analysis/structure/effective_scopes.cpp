#include "analysis/structure/effective_scopes.h"

#include <ranges>

#include "base/buckets.h"
#include "base/topological_order.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// Finds the leaf modules that hold one kind of operator, such as a ReLU. A computing node next to
// one cannot belong to it, and takes its parent instead.
std::vector<bool> find_single_operator_scopes(const Model& model) {
  std::vector<bool> single(model.scopes().size(), true);
  std::vector<const Node*> first(model.scopes().size(), nullptr);
  single[row(ScopeId::root)] = false;
  for (const Scope& scope : model.scopes().subspan(1)) single[row(scope.parent)] = false;
  for (const Node& node : model.nodes()) {
    if (node.scope == ScopeId::none || node.kind == Node::Kind::constant) continue;
    const Node*& seen = first[row(node.scope)];
    if (seen != nullptr && seen->op != node.op) single[row(node.scope)] = false;
    seen = &node;
  }
  return single;
}

// The module that holds all that a delegate call stands for, as far as its payload names modules.
ScopeId scope_of_payload(const Model& model, const Node& node) {
  ScopeId common = ScopeId::none;
  if (node.kind != Node::Kind::delegate_call) return common;
  for (const Subgraph& payload : node.subgraphs) {
    for (const NodeId id : model[payload.graph].nodes) {
      if (const ScopeId scope = model[id].scope; scope != ScopeId::none)
        common = common == ScopeId::none ? scope : common_scope(model, common, scope);
    }
  }
  return common;
}

// A part of the program that is called lies in the module that all its calls share.
void inherit_from_calls(const Model& model, std::vector<ScopeId>& scopes) {
  const Buckets<NodeId> calls(model.graphs().size(), [&](auto add) {
    for (const NodeId id : node_ids(model)) {
      for (const Subgraph& called : model[id].subgraphs) {
        if (model[called.graph].parent == id ||
            find<bool>(model[called.graph].metadata, keys::kSharedBody) != nullptr)
          add(row(called.graph), id);
      }
    }
  });
  const Buckets<std::uint32_t> callers(model.graphs().size(), [&](auto add) {
    for (const GraphId graph : graph_ids(model)) {
      for (const NodeId call : calls[row(graph)]) add(row(graph), row(model[call].graph));
    }
  });
  for (const std::uint32_t graph : topological_order(callers, [](auto) {})) {
    ScopeId outer = ScopeId::none;
    for (const NodeId call : calls[graph]) {
      const ScopeId scope = scopes[row(call)] == ScopeId::none ? ScopeId::root : scopes[row(call)];
      outer = outer == ScopeId::none ? scope : common_scope(model, outer, scope);
    }
    if (outer == ScopeId::none) outer = ScopeId::root;
    for (const NodeId id : model.graphs()[graph].nodes) {
      if (scopes[row(id)] == ScopeId::none) scopes[row(id)] = outer;
    }
  }
}

}  // namespace

std::vector<ScopeId> effective_scopes(const Model& model) {
  std::vector<ScopeId> scopes(model.nodes().size(), ScopeId::root);
  if (model.scopes().size() == 1) return scopes;
  const auto own_scope = [&](NodeId id) {
    return model[id].scope != ScopeId::none ? model[id].scope : scope_of_payload(model, model[id]);
  };
  for (const NodeId id : node_ids(model)) scopes[row(id)] = own_scope(id);
  const std::vector<bool> single = find_single_operator_scopes(model);

  const auto inherit = [&](NodeId id, auto for_each_neighbour) {
    if (scopes[row(id)] != ScopeId::none) return;
    const Node::Kind kind = model[id].kind;
    const bool computes = kind != Node::Kind::constant && kind != Node::Kind::alias;
    ScopeId common = ScopeId::none;
    for_each_neighbour([&](NodeId neighbour) {
      ScopeId scope = scopes[row(neighbour)];
      if (scope == ScopeId::none) return;
      if (computes && single[row(scope)]) scope = model[scope].parent;
      common = common == ScopeId::none ? scope : common_scope(model, common, scope);
    });
    scopes[row(id)] = common;
  };
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : std::views::reverse(order)) {
    inherit(id, [&](auto visit) { for_each_user(model, id, visit); });
  }
  for (const NodeId id : order) {
    // Users in unrelated modules say less than producers in one.
    const bool says_nothing = scopes[row(id)] == ScopeId::root && own_scope(id) == ScopeId::none;
    if (says_nothing) scopes[row(id)] = ScopeId::none;
    inherit(id, [&](auto visit) { for_each_producer(model, id, visit); });
    if (says_nothing && scopes[row(id)] == ScopeId::none) scopes[row(id)] = ScopeId::root;
  }
  inherit_from_calls(model, scopes);
  return scopes;
}

}  // namespace irlens
