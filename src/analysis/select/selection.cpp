#include "irlens/selection.h"

#include <algorithm>
#include <climits>

#include "analysis/discovery/discover.h"
#include "analysis/select/node_lookup.h"
#include "analysis/select/operator_pattern.h"
#include "analysis/structure/effective_scopes.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/suggest.h"
#include "base/unicode.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"

namespace irlens {
namespace {

using NodeSet = std::vector<bool>;

enum Direction : unsigned { kUpstream = 1, kDownstream = 2 };

// Breadth-first search. It does not go on from a constant, since sharing one does not make two
// nodes neighbours.
NodeSet reach(const Model& model, NodeId start, unsigned directions, unsigned steps) {
  NodeSet reached(model.nodes().size());
  reached[row(start)] = true;
  std::vector<NodeId> frontier{start};
  std::vector<NodeId> next;
  const auto visit = [&](NodeId id) {
    if (reached[row(id)]) return;
    reached[row(id)] = true;
    if (model[id].kind != Node::Kind::constant) next.push_back(id);
  };
  for (; steps > 0 && !frontier.empty(); --steps) {
    for (const NodeId id : frontier) {
      if ((directions & kUpstream) != 0) for_each_producer(model, id, visit);
      if ((directions & kDownstream) != 0) for_each_user(model, id, visit);
    }
    frontier = std::exchange(next, {});
  }
  return reached;
}

void add_all(NodeSet& set, const NodeSet& more) {
  for (std::size_t i = 0; i < set.size(); ++i) set[i] = set[i] || more[i];
}

NodeSet paths_between(const Model& model, NodeId from, NodeId to) {
  NodeSet after = reach(model, from, kDownstream, UINT_MAX);
  if (!after[row(to)]) {
    std::swap(from, to);
    after = reach(model, from, kDownstream, UINT_MAX);
  }
  if (!after[row(to)]) {
    fail("no path joins {} and {}; use --node to select both", describe(model, to),
         describe(model, from));
  }
  const NodeSet before = reach(model, to, kUpstream, UINT_MAX);
  for (std::size_t i = 0; i < after.size(); ++i) after[i] = after[i] && before[i];
  return after;
}

// Adds everything in the subgraphs of these nodes.
void add_subgraph_nodes(const Model& model, NodeSet& set, std::vector<NodeId> pending) {
  std::vector<bool> entered(model.graphs().size());
  while (!pending.empty()) {
    const Node& node = model[pending.back()];
    pending.pop_back();
    for (const Subgraph& subgraph : node.subgraphs) {
      if (entered[row(subgraph.graph)]) continue;
      entered[row(subgraph.graph)] = true;
      for (const NodeId inner : model[subgraph.graph].nodes) {
        set[row(inner)] = true;
        pending.push_back(inner);
      }
    }
  }
}

NodeSet with_operators(const Model& model, const std::vector<std::string>& texts) {
  const OperatorUses uses = all_operators(model);
  const std::vector<OperatorName> names = names_of(uses);
  NodeSet set(model.nodes().size());
  for (const std::string& text : texts) {
    for (const OperatorPattern& pattern : patterns_in(text, names)) {
      const std::vector<NodeId> nodes = pattern.nodes_among(model, names);
      for (const NodeId id : nodes) set[row(id)] = true;
      if (!nodes.empty()) continue;
      std::vector<std::string_view> ops;
      ops.reserve(names.size());
      for (const OperatorName& name : names) ops.emplace_back(name.use->spellings[0]);
      const std::string hint = did_you_mean(pattern.text(), ops);
      fail("no operator matches {}; {}", in_quotes(pattern.text()),
           hint.empty() ? "list the operators with `irlens stats`" : hint);
    }
  }
  return set;
}

bool scope_matches(const std::string& pattern, std::string_view path) {
  for (; !path.empty(); take_until(path, ".")) {
    if (matches(pattern, path)) return true;
  }
  return false;
}

// Turns `/layer1/layer1.0`, as TorchScript's exporter writes it, into `layer1.0`.
std::string dotted(std::string_view text) {
  std::string path;
  for (std::string_view outer; !text.empty();) {
    const std::string_view part = take_until(text, "/");
    if (part.empty()) continue;
    append(path, path.empty() ? "" : ".", relative_scope_name(outer, part));
    outer = part;
  }
  return path;
}

NodeSet in_scopes(const Model& named, const std::vector<std::string>& patterns) {
  const std::optional<Model> grouped = with_discovered_modules(named);
  const Model& model = grouped ? *grouped : named;
  std::vector<bool> chosen(model.scopes().size());
  for (const std::string& typed : patterns) {
    const std::string pattern = dotted(typed);
    const bool is_path = std::ranges::count(model.scopes(), pattern, &Scope::path) > 0;
    std::vector<std::string_view> paths;
    bool any = false;
    for (const ScopeId id : scope_ids(model)) {
      const std::string_view path = paths.emplace_back(model[id].path);
      if (is_path ? path == pattern : scope_matches(pattern, path)) chosen[row(id)] = any = true;
    }
    if (any) continue;
    if (paths.size() == 1) fail("this model records no modules; select by --node or --op instead");
    const std::string hint = did_you_mean(pattern, paths);
    fail("no module matches {}; {}", in_quotes(typed),
         hint.empty() ? "list the modules with `irlens stats`" : hint);
  }
  for (const ScopeId id : scope_ids(model)) {
    if (id != ScopeId::root && chosen[row(model[id].parent)]) chosen[row(id)] = true;
  }
  const std::vector<ScopeId> scopes = effective_scopes(model);
  NodeSet set(model.nodes().size());
  for (const NodeId id : node_ids(model)) set[row(id)] = chosen[row(scopes[row(id)])];
  return set;
}

}  // namespace

Selection::Selection(const Model& model, const Query& query) {
  const bool has_picks = !query.nodes.empty() || !query.around.empty() || !query.between.empty();
  if (!has_picks && query.ops.empty() && query.scopes.empty()) return;

  NodeSet set(model.nodes().size(), !has_picks);
  std::vector<NodeId> focus;
  for (const std::string& text : query.around) {
    focus.push_back(find_node(model, text));
    add_all(set, reach(model, focus.back(), kUpstream | kDownstream, query.radius));
  }
  for (const auto& [from, to] : query.between) {
    const NodeId first = focus.emplace_back(find_node(model, from));
    add_all(set, paths_between(model, first, focus.emplace_back(find_node(model, to))));
  }
  std::vector<NodeId> named = focus;
  for (const std::string& text : query.nodes) {
    for (const NodeId id : find_nodes(model, text)) set[row(named.emplace_back(id))] = true;
  }
  add_subgraph_nodes(model, set, named);

  const auto keep_only = [&](const NodeSet& kept) {
    for (std::size_t i = 0; i < set.size(); ++i) set[i] = set[i] && kept[i];
  };
  const std::vector<bool> in_view = graphs_in_view(model);
  for (const NodeId id : node_ids(model))
    set[row(id)] = set[row(id)] && in_view[row(model[id].graph)];
  if (!query.ops.empty()) keep_only(with_operators(model, query.ops));
  if (!query.scopes.empty()) keep_only(in_scopes(model, query.scopes));
  if (std::ranges::count(set, true) == 0) {
    fail("no node meets all parts of the selection; leave out --op, --scope or --graph");
  }

  states_.assign(set.size(), State::omitted);
  for (const NodeId id : node_ids(model)) {
    if (!set[row(id)]) continue;
    states_[row(id)] = State::selected;
    for (NodeId owner = model[model[id].graph].parent; owner != NodeId::none && !shows(owner);
         owner = model[model[owner].graph].parent) {
      states_[row(owner)] = State::encloses;
    }
  }
  for (const NodeId id : focus) {
    if (contains(id)) states_[row(id)] = State::focus;
  }
}

}  // namespace irlens
