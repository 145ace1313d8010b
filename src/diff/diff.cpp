#include "irlens/diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/differences.h"
#include "diff/run_order.h"
#include "diff/weight_forms.h"
#include "match/content_hashes.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/names.h"
#include "model/storage.h"

namespace irlens {
namespace {

using matching::GraphPair;
using matching::Matching;
using matching::RunOrder;

// A branch that the file only implies still holds graphs.
bool is_listed(const Node& node) { return !node.is_implied || !node.subgraphs.empty(); }

bool is_read(const Model& model, NodeId id) {
  return std::ranges::any_of(model[id].outputs, [&](ValueId result) {
    return result != ValueId::none &&
           (!model.users(result).empty() || Storage::is_returned(model, result));
  });
}

bool are_all_same(const std::vector<GraphDiff>& graphs) {
  return std::ranges::all_of(graphs, &GraphDiff::is_same);
}

// An implied node has no pair while it shows no change.
void add_difference(GraphDiff& graph, const std::array<NodeId, 2>& nodes, Difference difference) {
  const auto is_its_pair = [&](const Pair& pair) {
    return std::ranges::binary_search(pair.a, nodes[0]);
  };
  auto pair =
      std::ranges::lower_bound(graph.pairs, nodes[0], {}, [](const Pair& p) { return p.a[0]; });
  if (pair == graph.pairs.end() || !is_its_pair(*pair)) {
    const auto wider = std::ranges::find_if(graph.pairs, is_its_pair);
    pair =
        wider != graph.pairs.end()
            ? wider
            : graph.pairs.insert(pair, {{nodes[0]}, {nodes[1]}, Pair::Change::same, "structure"});
  }
  if (pair->change == Pair::Change::same) pair->change = Pair::Change::changed;
  pair->is_propagated = false;
  pair->differences.push_back(std::move(difference));
}

class Differ {
 public:
  Differ(const Model& a, const Model& b, const DiffOptions& options,
         matching::ContentHashes contents = {})
      : matching_(matching::match_models(a, b, std::move(contents))),
        context_(matching_, options),
        result_{&a, &b, options} {}
  Diff run() &&;

 private:
  std::vector<GraphDiff> compare_matched();
  void list_unmatched(GraphDiff& graph, bool implied) const;
  void add_group(GraphDiff& graph, const matching::Group& group);
  void forgive_constants(std::vector<GraphDiff>& graphs) const;
  void compare_order(std::vector<GraphDiff>& graphs);
  void compare_other_calls();

  Matching matching_;
  matching::Context context_;
  Diff result_;
};

void Differ::list_unmatched(GraphDiff& graph, bool implied) const {
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    const GraphId id = side == 0 ? graph.a : graph.b;
    if (id == GraphId::none) continue;
    std::ranges::copy_if(model[id].nodes,
                         std::back_inserter(side == 0 ? graph.removed : graph.added),
                         [&](NodeId node) {
                           return matching_.is_free(side, node) &&
                                  (implied ? !is_listed(model[node]) && is_read(model, node)
                                           : is_listed(model[node]));
                         });
  }
}

// Implied nodes take part only where they alone show a change.
void Differ::add_group(GraphDiff& graph, const matching::Group& group) {
  matching::Group listed{{}, group.found_by};
  for (const int side : {0, 1}) {
    std::ranges::copy_if(group.nodes[side], std::back_inserter(listed.nodes[side]),
                         [&](NodeId id) { return is_listed(matching_.model(side)[id]); });
  }
  if (listed.nodes[0].empty() != listed.nodes[1].empty()) {
    graph.removed.insert(graph.removed.end(), listed.nodes[0].begin(), listed.nodes[0].end());
    graph.added.insert(graph.added.end(), listed.nodes[1].begin(), listed.nodes[1].end());
    return;
  }
  const bool is_implied = listed.nodes[0].empty();
  Pair pair = compare_group(context_, is_implied ? group : listed);
  if (!is_implied || (pair.change != Pair::Change::same && !pair.is_propagated))
    graph.pairs.push_back(std::move(pair));
}

// If every user reads the same values, it does not matter which of them are nodes, and which
// weights.
void Differ::forgive_constants(std::vector<GraphDiff>& graphs) const {
  const auto are_constants = [&](int side, const std::vector<NodeId>& nodes) {
    const Model& model = matching_.model(side);
    return std::ranges::all_of(nodes, [&](NodeId id) {
      return model[id].kind == Node::Kind::constant && matching_.sides[side].is_constant(id) &&
             is_read(model, id);
    });
  };
  if (!std::ranges::all_of(graphs, [&](const GraphDiff& graph) {
        return graph.a != GraphId::none && graph.b != GraphId::none &&
               are_constants(0, graph.removed) && are_constants(1, graph.added);
      }))
    return;
  for (GraphDiff& graph : graphs) {
    graph.removed.clear();
    graph.added.clear();
  }
}

void Differ::compare_order(std::vector<GraphDiff>& graphs) {
  const bool is_only_hope = are_all_same(graphs);
  RunOrder known(matching_, false);
  for (GraphDiff& graph : graphs) {
    if (graph.a == GraphId::none || graph.b == GraphId::none) continue;
    std::vector<RunOrder::Finding> findings = known.compare(graph.a, graph.b);
    const bool has_moves = std::ranges::any_of(findings, &RunOrder::Finding::has_moved);
    for (RunOrder::Finding& finding : findings) {
      if (finding.has_moved || (is_only_hope && !has_moves))
        add_difference(graph, {finding.node, matching_.partner_of(0, finding.node)},
                       std::move(finding.difference));
    }
  }
  if (!are_all_same(graphs)) return;
  RunOrder suspected(matching_, true);
  for (const GraphDiff& graph : graphs) {
    for (const RunOrder::Finding& finding : suspected.compare(graph.a, graph.b)) {
      if (!finding.has_moved) continue;
      result_.unknown.push_back(concat(
          printable(describe(matching_.model(0), finding.node)), " ran ", finding.difference.a,
          " and no longer does, and irlens does not know whether their order matters"));
      return;
    }
  }
}

std::vector<GraphDiff> Differ::compare_matched() {
  std::vector<GraphDiff> graphs;
  for (const auto& [first, second] : matching_.graphs) {
    GraphDiff& graph = graphs.emplace_back(GraphDiff{first, second});
    list_unmatched(graph, false);
    if (first == GraphId::none || second == GraphId::none) continue;
    compare_signatures(context_, graph);
    graph.pairs.reserve(matching_.model(0)[first].nodes.size());
    for (const NodeId id : matching_.model(0)[first].nodes) {
      if (matching_.is_free(0, id)) continue;
      const matching::Group& group = matching_.groups[matching_.group_of(0, id)];
      if (group.nodes[0][0] == id) add_group(graph, group);
    }
    const auto first_node = [](const Pair& pair) { return pair.a[0]; };
    if (!std::ranges::is_sorted(graph.pairs, {}, first_node))
      std::ranges::sort(graph.pairs, {}, first_node);
    std::ranges::sort(graph.removed);
    std::ranges::sort(graph.added);
  }
  forgive_constants(graphs);
  // Formats differ in what they imply.
  if (context_.is_one_format() && are_all_same(graphs)) {
    for (GraphDiff& graph : graphs) list_unmatched(graph, true);
  }
  compare_order(graphs);
  return graphs;
}

// A graph has one partner, but calls may lead to others. Those pairs are matched afresh, one after
// another. Two differ if their own nodes do, or any two that they call.
void Differ::compare_other_calls() {
  const std::vector<matching::OtherCall> calls = matching_.other_calls;
  if (calls.empty()) return;
  std::map<GraphPair, std::vector<GraphPair>> callers;
  std::vector<GraphPair> pending;
  std::vector<GraphPair> differing;
  for (const matching::OtherCall& call : calls) {
    if (callers.try_emplace(call.graphs).second) pending.push_back(call.graphs);
  }
  while (!pending.empty()) {
    const GraphPair pair = pending.back();
    pending.pop_back();
    matching::match_afresh(matching_, pair);
    if (!are_all_same(compare_matched())) {
      differing.push_back(pair);
      continue;
    }
    for (const matching::OtherCall& call : matching_.other_calls) {
      const auto [known, is_new] = callers.try_emplace(call.graphs);
      known->second.push_back(pair);
      if (is_new) pending.push_back(call.graphs);
    }
  }
  std::set<GraphPair> different;
  for (std::size_t next = 0; next < differing.size(); ++next) {
    if (different.insert(differing[next]).second)
      std::ranges::copy(callers[differing[next]], std::back_inserter(differing));
  }
  std::map<GraphId, GraphDiff*> graphs;
  for (GraphDiff& graph : result_.graphs) graphs[graph.a] = &graph;
  for (const matching::OtherCall& call : calls) {
    if (!different.contains(call.graphs)) continue;
    const std::string before = printable(matching_.model(0)[call.graphs[0]].name);
    const std::string after = printable(matching_.model(1)[call.graphs[1]].name);
    add_difference(*graphs.at(matching_.model(0)[call.nodes[0]].graph), call.nodes,
                   {Difference::Kind::attribute, printable(call.role), before,
                    before == after ? concat("another ", after) : after});
  }
}

Diff Differ::run() && {
  announce("comparing");
  result_.graphs = compare_matched();
  if (result_.has_changes() && matching_.contents[0].empty()) {
    if (auto hashes = matching::hashes_against(matching_, !result_.options.ignore_weights)) {
      Diff again = Differ(*result_.a, *result_.b, result_.options, std::move(*hashes)).run();
      if (!again.has_changes()) return again;
    }
  }
  if (result_.options.weights && result_.has_changes()) list_converted_weights(context_);
  compare_other_calls();
  std::move(context_.weights).report(result_);
  return std::move(result_);
}

// Where parts are missing, a difference is still one, but sameness would be a guess. A note on a
// node says that irlens left out something that the file has.
void add_unread_parts(Diff& diff) {
  std::optional<bool> is_one_file;
  std::array<std::string, 2> faults;
  for (const int side : {0, 1}) {
    const Model& model = side == 0 ? *diff.a : *diff.b;
    const std::vector<bool> in_view = graphs_in_view(model);
    const auto found = std::ranges::find_if(model.diagnostics(), [&](const Diagnostic& entry) {
      if (entry.node != NodeId::none && !in_view[row(model[entry.node].graph)]) return false;
      if (entry.kind == Diagnostic::Kind::incomplete) return true;
      if (entry.kind != Diagnostic::Kind::note || entry.node == NodeId::none) return false;
      if (!is_one_file) is_one_file = matching::are_same_file(*diff.a, *diff.b);
      return !*is_one_file;
    });
    if (found != model.diagnostics().end()) faults[side] = printable(found->message);
  }
  if (!faults[0].empty() && faults[0] == faults[1])
    return diff.unknown.push_back("both are incomplete: " + faults[0]);
  if (!faults[0].empty()) diff.unknown.push_back("the first is incomplete: " + faults[0]);
  if (!faults[1].empty()) diff.unknown.push_back("the second is incomplete: " + faults[1]);
}

}  // namespace

bool GraphDiff::is_same() const {
  return a != GraphId::none && b != GraphId::none && removed.empty() && added.empty() &&
         ports.empty() && settings.empty() && std::ranges::all_of(pairs, [](const Pair& pair) {
           return pair.change == Pair::Change::same;
         });
}

bool Diff::has_changes() const { return !are_all_same(graphs); }

Diff diff(const Model& a, const Model& b, const DiffOptions& options) {
  if (options.weights && options.ignore_weights)
    fail("weights cannot be both listed and ignored; give --weights or --ignore-weights");
  announce("matching nodes");
  Diff result = Differ(a, b, options).run();
  if (!result.has_changes()) result.weights.clear();
  add_unread_parts(result);
  return result;
}

}  // namespace irlens
