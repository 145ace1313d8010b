#include "irlens/diff.h"

#include <algorithm>

#include "base/buckets.h"
#include "base/fail.h"
#include "base/progress.h"
#include "diff/differences.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

using matching::Matching;

// A branch that the file only implies still holds graphs.
bool is_listed(const Node& node) { return !node.is_implied || !node.subgraphs.empty(); }

void list_unmatched(const Matching& matching, int side, GraphId graph, std::vector<NodeId>& nodes) {
  if (graph == GraphId::none) return;
  std::ranges::copy_if(
      matching.model(side)[graph].nodes, std::back_inserter(nodes),
      [&](NodeId id) { return matching.is_free(side, id) && is_listed(matching.model(side)[id]); });
}

// Implied nodes take part only where they alone show a change.
void add_group(GraphDiff& graph, const Matching& matching, const matching::Group& group,
               const DiffOptions& options) {
  matching::Group listed{{}, group.found_by};
  for (const int side : {0, 1}) {
    std::ranges::copy_if(group.nodes[side], std::back_inserter(listed.nodes[side]),
                         [&](NodeId id) { return is_listed(matching.model(side)[id]); });
  }
  if (listed.nodes[0].empty() != listed.nodes[1].empty()) {
    graph.removed.insert(graph.removed.end(), listed.nodes[0].begin(), listed.nodes[0].end());
    graph.added.insert(graph.added.end(), listed.nodes[1].begin(), listed.nodes[1].end());
    return;
  }
  const bool is_implied = listed.nodes[0].empty();
  Pair pair = compare_group(matching, is_implied ? group : listed, options);
  if (!is_implied || (pair.change != Pair::Change::same && !pair.is_propagated))
    graph.pairs.push_back(std::move(pair));
}

}  // namespace

bool GraphDiff::is_same() const {
  return a != GraphId::none && b != GraphId::none && removed.empty() && added.empty() &&
         ports.empty() && std::ranges::all_of(pairs, [](const Pair& pair) {
           return pair.change == Pair::Change::same;
         });
}

bool Diff::is_same() const { return std::ranges::all_of(graphs, &GraphDiff::is_same); }

Diff diff(const Model& a, const Model& b, const DiffOptions& options) {
  announce("matching nodes");
  const Matching matching = matching::match_models(a, b);
  announce("comparing");
  const Buckets<const matching::Group*> groups(a.graphs().size(), [&](auto add) {
    // In file order, which is that of the memory too.
    for (const NodeId id : node_ids(a)) {
      if (matching.is_free(0, id)) continue;
      const matching::Group& group = matching.groups[matching.group_of(0, id)];
      if (group.nodes[0][0] == id) add(row(a[id].graph), &group);
    }
  });
  Diff result{&a, &b, options};
  for (const auto& [first, second] : matching.graphs) {
    GraphDiff& graph = result.graphs.emplace_back(GraphDiff{first, second});
    list_unmatched(matching, 0, first, graph.removed);
    list_unmatched(matching, 1, second, graph.added);
    if (first == GraphId::none || second == GraphId::none) continue;
    graph.pairs.reserve(groups[row(first)].size());
    for (const matching::Group* group : groups[row(first)])
      add_group(graph, matching, *group, options);
    const auto first_node = [](const Pair& pair) { return pair.a[0]; };
    if (!std::ranges::is_sorted(graph.pairs, {}, first_node))
      std::ranges::sort(graph.pairs, {}, first_node);
    std::ranges::sort(graph.removed);
    std::ranges::sort(graph.added);
    graph.ports = compare_ports(matching, first, second, options);
  }
  // Where parts are missing, a difference is still one, but sameness would be a guess.
  for (const Model* model : {&a, &b}) {
    for (const Diagnostic& diagnostic : model->diagnostics()) {
      if (diagnostic.kind == Diagnostic::Kind::incomplete && result.is_same())
        fail("no difference shows, but {} is incomplete: {}",
             model == &a ? "the first" : "the second", diagnostic.message);
    }
  }
  return result;
}

}  // namespace irlens
