#include "diff/differences/models.h"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/weights/tensor_bytes.h"
#include "base/progress.h"
#include "diff/differences/converted_weights.h"
#include "diff/differences/lowering.h"
#include "diff/differences/nodes.h"
#include "diff/differences/run_order.h"
#include "match/content_hashes.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/storage.h"

namespace irlens::diffing {
namespace {

// Nodes that the file only implies are not reported, unless they hold graphs, as a branch does.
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

// An implied node has no pair until it shows a change, so this may have to add one.
void add_difference(GraphDiff& graph, const std::array<NodeId, 2>& nodes, Facts facts) {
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
  pair->differences.push_back(as_difference(std::move(facts)));
}

class Differ {
 public:
  Differ(const Model& a, const Model& b, const DiffOptions& options, matching::Lowerings lowerings,
         matching::ContentHashes contents = {})
      : matching_(matching::match_models(a, b, lowerings, std::move(contents))),
        context_(matching_, options) {}
  Findings run() &&;

 private:
  std::vector<GraphDiff> compare_matched();
  void list_unmatched(GraphDiff& graph, bool implied) const;
  void add_group(GraphDiff& graph, const matching::Group& group);
  void ignore_constant_nodes(std::vector<GraphDiff>& graphs) const;
  void compare_order(std::vector<GraphDiff>& graphs);
  void compare_unpaired_calls();

  Matching matching_;
  Context context_;
  std::vector<GraphDiff> graphs_;
};

void Differ::list_unmatched(GraphDiff& graph, bool implied) const {
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    const GraphId id = side == 0 ? graph.a : graph.b;
    if (id == GraphId::none) continue;
    std::ranges::copy_if(matching_.nodes_in(side, id),
                         std::back_inserter(side == 0 ? graph.removed : graph.added),
                         [&](NodeId node) {
                           return matching_.is_free(side, node) &&
                                  (implied ? !is_listed(model[node]) && is_read(model, node)
                                           : is_listed(model[node]));
                         });
  }
}

// Implied nodes are left out of a pair, unless the group has no others and they changed.
void Differ::add_group(GraphDiff& graph, const matching::Group& group) {
  matching::Group listed{{}, group.found_by, group.is_guess, group.is_lowered};
  for (const int side : {0, 1}) {
    std::ranges::copy_if(group.nodes[side], std::back_inserter(listed.nodes[side]),
                         [&](NodeId id) { return is_listed(matching_.model(side)[id]); });
  }
  // A view that became only implied is still there.
  if (group.is_lowered && listed.nodes[0].empty() != listed.nodes[1].empty()) {
    listed.nodes = group.nodes;
  } else if (listed.nodes[0].empty() != listed.nodes[1].empty()) {
    graph.removed.insert(graph.removed.end(), listed.nodes[0].begin(), listed.nodes[0].end());
    graph.added.insert(graph.added.end(), listed.nodes[1].begin(), listed.nodes[1].end());
    return;
  }
  const bool is_implied = listed.nodes[0].empty();
  Pair pair = compare_group(context_, is_implied ? group : listed);
  if (!is_implied || (pair.change != Pair::Change::same && !pair.is_propagated))
    graph.pairs.push_back(std::move(pair));
}

// Users compare the values of constants, so it is no change if a constant node became a weight.
void Differ::ignore_constant_nodes(std::vector<GraphDiff>& graphs) const {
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
  const bool is_otherwise_same = are_all_same(graphs);
  RunOrder known(matching_, false);
  for (GraphDiff& graph : graphs) {
    if (graph.a == GraphId::none || graph.b == GraphId::none || graph.is_lowered) continue;
    const std::vector<RunOrder::Finding> findings = known.compare(graph.a, graph.b);
    const bool has_moves = std::ranges::any_of(findings, &RunOrder::Finding::has_moved);
    for (const RunOrder::Finding& finding : findings) {
      if (finding.has_moved || (is_otherwise_same && !has_moves))
        add_difference(
            graph, {finding.node, matching_.partner_of(0, finding.node)},
            {Difference::Kind::order, {Property::order}, {finding.orders[0], finding.orders[1]}});
    }
  }
  if (!are_all_same(graphs)) return;
  RunOrder pessimistic(matching_, true);
  for (const GraphDiff& graph : graphs) {
    if (graph.is_lowered) continue;
    for (const RunOrder::Finding& finding : pessimistic.compare(graph.a, graph.b)) {
      if (!finding.has_moved) continue;
      context_.gaps.reorderings.push_back({finding.node, finding.orders[0]});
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
    for (const NodeId id : matching_.nodes_in(0, first)) {
      if (matching_.is_free(0, id)) continue;
      const matching::Group& group = matching_.groups[matching_.group_of(0, id)];
      if (group.nodes[0][0] == id) add_group(graph, group);
    }
    const auto first_node = [](const Pair& pair) { return pair.a[0]; };
    if (!std::ranges::is_sorted(graph.pairs, {}, first_node))
      std::ranges::sort(graph.pairs, {}, first_node);
    std::ranges::sort(graph.removed);
    std::ranges::sort(graph.added);
    graph.is_lowered = matching_.lowered_graphs.contains(first);
    if (!graph.is_lowered) continue;
    compare_delegate_calls(context_, graph);
    std::ranges::copy_if(graph.removed, std::back_inserter(graph.folded),
                         [&](NodeId id) { return matching_.lowering.folded.contains(id); });
  }
  ignore_constant_nodes(graphs);
  // Formats imply different nodes, so unmatched implied nodes count only within one format.
  if (context_.is_one_format() && are_all_same(graphs)) {
    for (GraphDiff& graph : graphs) list_unmatched(graph, true);
  }
  compare_order(graphs);
  return graphs;
}

// Each graph has one partner, but two matched calls may reach graphs that are not partners. Such
// pairs are matched anew, one at a time. They differ if their nodes do, or any graphs they call.
void Differ::compare_unpaired_calls() {
  const std::vector<matching::UnpairedCall> calls = matching_.unpaired_calls;
  if (calls.empty()) return;
  std::map<GraphPair, std::vector<GraphPair>> callers;
  std::vector<GraphPair> pending;
  std::vector<GraphPair> differing;
  for (const matching::UnpairedCall& call : calls) {
    if (callers.try_emplace(call.graphs).second) pending.push_back(call.graphs);
  }
  while (!pending.empty()) {
    const GraphPair pair = pending.back();
    pending.pop_back();
    matching::rematch_graphs(matching_, pair);
    if (!are_all_same(compare_matched())) {
      differing.push_back(pair);
      continue;
    }
    for (const matching::UnpairedCall& call : matching_.unpaired_calls) {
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
  for (GraphDiff& graph : graphs_) graphs[graph.a] = &graph;
  for (const NodeId call : matching_.opened[0])
    graphs[matching_.model(0)[call].subgraphs[0].graph] = graphs[matching_.model(0)[call].graph];
  for (const matching::UnpairedCall& call : calls) {
    if (!different.contains(call.graphs)) continue;
    const std::string_view before = matching_.model(0)[call.graphs[0]].name;
    const std::string_view after = matching_.model(1)[call.graphs[1]].name;
    add_difference(*graphs.at(matching_.model(0)[call.nodes[0]].graph), call.nodes,
                   {Difference::Kind::attribute,
                    {Property::callee, call.role},
                    {Name{before}, Name{after, before == after}}});
  }
}

Findings Differ::run() && {
  announce("comparing");
  const DiffOptions& options = context_.options;
  graphs_ = compare_matched();
  const auto differ_again = [&](matching::ContentHashes contents) {
    return Differ(matching_.model(0), matching_.model(1), options, matching::Lowerings::never,
                  std::move(contents))
        .run();
  };
  // A lowering is compared leniently, so only the strict comparison may say "the same".
  if (!matching_.lowered_graphs.empty() && are_all_same(graphs_)) return differ_again({});
  // Nodes that look alike may have been paired wrongly, so try again, by their contents.
  if (!are_all_same(graphs_) && matching_.contents[0].empty() && matching_.lowered_graphs.empty()) {
    if (auto hashes = matching::hashes_for_rematch(matching_, !options.ignore_weights)) {
      Findings again = differ_again(std::move(*hashes));
      if (are_all_same(again.graphs)) return again;
    }
  }
  const bool is_quantized = context_.is_one_format() && !options.ignore_weights &&
                            std::ranges::any_of(graphs_[0].pairs, [](const Pair& pair) {
                              return pair.quantized_to != ElementType::unknown;
                            });
  if (is_quantized || (options.weights && !are_all_same(graphs_))) list_converted_weights(context_);
  compare_unpaired_calls();
  return {std::move(graphs_), std::move(context_.weights).take_listed(), std::move(context_.gaps)};
}

// If a part of a model was not read, a difference is still certain, but sameness is not. A note on
// a node says that irlens left out something that the file has, which matters unless the two files
// are equal.
std::array<std::string_view, 2> unread_parts(const Model& a, const Model& b) {
  std::optional<bool> is_one_file;
  std::array<std::string_view, 2> messages;
  for (const int side : {0, 1}) {
    const Model& model = side == 0 ? a : b;
    const std::vector<bool> in_view = graphs_in_view(model);
    const auto found = std::ranges::find_if(model.diagnostics(), [&](const Diagnostic& entry) {
      if (entry.node != NodeId::none && !in_view[row(model[entry.node].graph)]) return false;
      if (entry.kind == Diagnostic::Kind::incomplete) return true;
      if (entry.kind != Diagnostic::Kind::note || entry.node == NodeId::none) return false;
      if (!is_one_file) is_one_file = are_same_file(a, b);
      return !*is_one_file;
    });
    if (found != model.diagnostics().end()) messages[side] = found->message;
  }
  return messages;
}

}  // namespace

Findings compare_models(const Model& a, const Model& b, const DiffOptions& options) {
  announce("matching nodes");
  Findings findings = Differ(a, b, options, matching::Lowerings::if_compiled).run();
  if (are_all_same(findings.graphs)) findings.weights.clear();
  findings.gaps.unread_parts = unread_parts(a, b);
  return findings;
}

}  // namespace irlens::diffing
