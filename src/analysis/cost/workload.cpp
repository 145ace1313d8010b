// Counts work in three passes over the call graph: callers first to find what is selected, callees
// first to add up one run of each graph, and callers first again to count how often each one runs.

#include "analysis/cost/workload.h"

#include <algorithm>
#include <ranges>

#include "base/arithmetic.h"
#include "dialects/subgraph_calls.h"
#include "dialects/trip_count.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

// The graphs that the entries reach, in depth-first post-order. Each comes after the graphs that it
// calls, unless the calls are recursive.
std::vector<GraphId> callees_first(const Model& model, const std::vector<GraphId>& entries) {
  std::vector<GraphId> order;
  std::vector<bool> is_entered(model.graphs().size());
  std::vector<std::pair<GraphId, bool>> pending;
  for (const GraphId id : std::views::reverse(entries)) pending.emplace_back(id, false);
  while (!pending.empty()) {
    const auto [graph, is_done] = pending.back();
    pending.pop_back();
    if (is_done) order.push_back(graph);
    if (is_entered[row(graph)]) continue;
    is_entered[row(graph)] = true;
    pending.emplace_back(graph, true);
    for (const NodeId id : model[graph].nodes) {
      for (const Subgraph& called : model[id].subgraphs) pending.emplace_back(called.graph, false);
    }
  }
  return order;
}

// A payload stores fixed shapes, even if the call's operands have dynamic ones.
bool has_dynamic_payload(const Model& model, const Node& node) {
  if (node.kind != Node::Kind::delegate_call || node.subgraphs[0].name == keys::kAbsorbed)
    return false;
  return std::ranges::any_of(node.inputs, [&](const Operand& operand) {
    return operand.value != ValueId::none &&
           !std::ranges::all_of(model[operand.value].type.dims, &Dim::is_static);
  });
}

}  // namespace

Gap::Cause cause_of(Work::Missing missing) {
  switch (missing) {
    case Work::Missing::shapes:
      return Gap::Cause::shapes;
    case Work::Missing::contents:
      return Gap::Cause::contents;
    case Work::Missing::meaning:
      return Gap::Cause::unknown_operator;
    default:
      return Gap::Cause::formula;
  }
}

void Amount::add(const Amount& more) {
  add_saturating(known, more.known);
  is_exact = is_exact && more.is_exact;
}

Amount Amount::times(const Amount& other) const {
  if (is_zero() || other.is_zero()) return {};
  return {checked_product(known, other.known).value_or(UINT64_MAX), is_exact && other.is_exact};
}

Workload::Workload(const Model& model, const Operators& operators, const Selection& selection,
                   const std::vector<GraphId>& entries)
    : model_(model),
      graphs_(model.graphs().size()),
      is_included_(model.nodes().size()),
      one_run_(model.nodes().size()),
      entries_(entries),
      order_(callees_first(model, entries)) {
  for (const GraphId id : entries) graphs_[row(id)] = {.layer = Layer::program, .runs = {1}};
  for (const GraphId id : std::views::reverse(order_)) reach(id, selection);
  const auto macs = [&](NodeId id) {
    const Node& node = model[id];
    // The subgraphs of a call are all that it does.
    if (!node.subgraphs.empty() && control_of(model, node) == Control::call) return OwnCost();
    const Work work = operators.work(node);
    return OwnCost{work.macs.value_or(0), work.macs ? Gap::Cause::none : cause_of(work.missing)};
  };
  for (const GraphId id : order_) add_up(id, macs);
  count_runs();
  for (const auto& [id, cause] : unknown_) add_gap(gaps_, model_, cause, id);
}

Workload::Workload(const Workload& work, std::span<const OwnCost> costs)
    : model_(work.model_),
      graphs_(work.graphs_),
      is_included_(work.is_included_),
      one_run_(costs.size()) {
  for (Reached& graph : graphs_) {
    graph.is_costed = false;
    graph.runs = {};
  }
  for (const GraphId id : work.entries_) graphs_[row(id)].runs = {1};
  for (const GraphId id : work.order_) add_up(id, [&](NodeId node) { return costs[row(node)]; });
  count_runs();
}

void Workload::reach(GraphId graph, const Selection& selection) {
  const Reached here = graphs_[row(graph)];
  for (const NodeId id : model_[graph].nodes) {
    const bool is_included = is_included_[row(id)] =
        selection.contains(id) || (here.layer != Layer::program && here.has_included_caller);
    for (const Subgraph& subgraph : model_[id].subgraphs) {
      const Graph& called = model_[subgraph.graph];
      Reached& inner = graphs_[row(subgraph.graph)];
      if (inner.layer == Layer::none) {
        const bool is_function = called.role == Graph::Role::function && !is_shared_body(called);
        inner.layer = std::max(here.layer, is_function                           ? Layer::function
                                           : called.role == Graph::Role::payload ? Layer::payload
                                                                                 : Layer::program);
      }
      if (inner.caller == NodeId::none || (is_included && !inner.has_included_caller))
        inner.caller = here.layer == Layer::function ? here.caller : id;
      inner.has_included_caller = inner.has_included_caller || is_included;
    }
  }
}

// If any caller of a graph is selected, only the selected callers count. Otherwise all of them do.
Amount Workload::inner_cost(NodeId id, GraphId graph) const {
  const Reached& inner = graphs_[row(graph)];
  return inner.has_included_caller && !includes(id) ? Amount() : inner.one_run;
}

Gap::Cause Workload::choose_cheapest_branch(std::span<Edge> edges) const {
  const auto cost_of = [&](const Edge& edge) { return inner_cost(edge.node, edge.graph); };
  const Edge& cheapest =
      *std::ranges::min_element(edges, {}, [&](const Edge& edge) { return cost_of(edge).known; });
  const bool are_equal = std::ranges::all_of(edges, [&](const Edge& edge) {
    return cost_of(edge).is_exact && cost_of(edge).known == cost_of(cheapest).known;
  });
  for (Edge& edge : edges) edge.runs = {&edge == &cheapest ? 1U : 0U, are_equal};
  return are_equal ? Gap::Cause::none : Gap::Cause::branches;
}

// Returns what the subgraphs add to one run of the node's graph.
Amount Workload::add_subgraphs(NodeId id) {
  const Node& node = model_[id];
  const std::size_t first = edges_.size();
  Gap::Cause cause = Gap::Cause::none;
  const bool is_branch =
      control_of(model_, node) == Control::branch && !trip_count(model_, node, 0);
  for (std::size_t which = 0; which < node.subgraphs.size(); ++which) {
    const GraphId graph = node.subgraphs[which].graph;
    if (!graphs_[row(graph)].is_costed) {
      one_run_[row(id)].is_exact = false;
      unknown_.emplace_back(id, Gap::Cause::recursion);
    } else if (is_branch) {
      edges_.push_back({id, graph});
    } else if (!inner_cost(id, graph).is_zero()) {
      const bool is_dynamic = has_dynamic_payload(model_, node);
      const auto trips = trip_count(model_, node, which);
      edges_.push_back({id, graph, {trips.value_or(1), trips && !is_dynamic}});
      if (!edges_.back().runs.is_exact)
        cause = is_dynamic ? Gap::Cause::dynamic_payload : Gap::Cause::trips;
    }
  }
  const std::span<Edge> edges = std::span(edges_).subspan(first);
  if (is_branch && !edges.empty()) cause = choose_cheapest_branch(edges);
  if (cause != Gap::Cause::none) unknown_.emplace_back(id, cause);

  Amount inside;
  for (Edge& edge : edges) {
    const Amount one = inner_cost(id, edge.graph);
    if (one.is_zero()) edge.runs = {};
    const bool is_function = layer(edge.graph) == Layer::function;
    (is_function ? one_run_[row(id)] : inside).add(one.times(edge.runs));
  }
  return inside;
}

template <class CostOfNode>
void Workload::add_up(GraphId graph, const CostOfNode& cost_of_node) {
  Amount sum;
  for (const NodeId id : model_[graph].nodes) {
    const Node& node = model_[id];
    OwnCost own;
    if (includes(id) && !node.is_implied) {
      const bool is_delegate = node.kind == Node::Kind::delegate_call;
      if (!is_delegate) own = cost_of_node(id);
      Gap::Cause cause = own.cause;
      if (is_delegate && node.subgraphs.empty()) cause = Gap::Cause::payload;
      if (!node.subgraphs.empty() && lacks_subgraphs(model_, node)) cause = Gap::Cause::contents;
      if (ends_flat_control(node)) cause = Gap::Cause::flat_control;
      one_run_[row(id)] = {own.known, cause == Gap::Cause::none};
      if (cause != Gap::Cause::none) unknown_.emplace_back(id, cause);
    }
    if (!node.subgraphs.empty() && !own.covers_subgraphs) sum.add(add_subgraphs(id));
    sum.add(one_run_[row(id)]);
  }
  graphs_[row(graph)].one_run = sum;
  graphs_[row(graph)].is_costed = true;
}

void Workload::count_runs() {
  for (const Edge& edge : std::views::reverse(edges_)) {
    const Reached& outer = graphs_[row(model_[edge.node].graph)];
    Reached& inner = graphs_[row(edge.graph)];
    inner.runs.add(outer.runs.times(edge.runs));
  }
  std::ranges::sort(unknown_);
  std::erase_if(unknown_,
                [&](const auto& entry) { return runs(model_[entry.first].graph).is_zero(); });
}

NodeId Workload::outside_functions(NodeId id) const {
  const Reached& graph = graphs_[row(model_[id].graph)];
  return graph.layer == Layer::function ? graph.caller : id;
}

bool Workload::lacks_sizes(NodeId id) const {
  return std::ranges::binary_search(unknown_, std::pair(id, Gap::Cause::shapes));
}

bool Workload::has_unread_part() const {
  return std::ranges::any_of(model_.diagnostics(), [&](const Diagnostic& diagnostic) {
    return diagnostic.kind == Diagnostic::Kind::incomplete &&
           (diagnostic.node == NodeId::none || layer(model_[diagnostic.node].graph) != Layer::none);
  });
}

Amount Workload::cost_with_subgraphs(NodeId id) const {
  const Node& node = model_[id];
  Amount sum = one_run_[row(id)];
  for (const Subgraph& inner : node.subgraphs) {
    if (layer(inner.graph) == Layer::function) continue;
    const bool runs_once = control_of(model_, node) == Control::call;
    sum.add(inner_cost(id, inner.graph).times({1, runs_once}));
  }
  return sum.times(runs(node.graph));
}

Amount Workload::cost(NodeId id) const {
  return one_run_[row(id)].times(graphs_[row(model_[id].graph)].runs);
}

}  // namespace irlens
