// Pairs graphs breadth first: the entry graphs, and then the graphs that matched nodes call.
#include "match/matching.h"

#include <algorithm>
#include <map>
#include <set>

#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "dialects/subgraph_calls.h"
#include "match/graph_matcher.h"
#include "match/ports.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "model/metadata_keys.h"

namespace irlens::matching {
namespace {

// For each item of the first list, the index of its partner in the second. Items of the same name
// are paired first, and the rest in order.
template <class Name>
std::vector<std::uint32_t> pair_up(std::size_t count_a, std::size_t count_b, Name name) {
  std::multimap<std::string_view, std::uint32_t> named;
  for (std::uint32_t b = 0; b < count_b; ++b) {
    if (!name(1, b).empty()) named.emplace(name(1, b), b);
  }
  std::vector<std::uint32_t> places(count_a, kUnmatched);
  std::vector<bool> is_taken(count_b);
  for (std::uint32_t a = 0; a < count_a; ++a) {
    const auto found = named.lower_bound(name(0, a));
    if (found == named.end() || found->first != name(0, a)) continue;
    is_taken[places[a] = found->second] = true;
    named.erase(found);
  }
  std::uint32_t next = 0;
  for (std::uint32_t& place : places) {
    while (next < count_b && is_taken[next]) ++next;
    if (place == kUnmatched && next < count_b) place = next++;
  }
  return places;
}

struct Callee {
  NodeId caller = NodeId::none;
  Subgraph called;
};

void add_pairs(std::vector<UnpairedCall>& pairs, const std::array<std::vector<Callee>, 2>& lists) {
  const auto places = pair_up(lists[0].size(), lists[1].size(),
                              [&](int side, std::size_t i) { return lists[side][i].called.name; });
  for (std::size_t a = 0; a < places.size(); ++a) {
    if (places[a] == kUnmatched) continue;
    const Callee& first = lists[0][a];
    const Callee& second = lists[1][places[a]];
    pairs.push_back({{first.caller, second.caller},
                     second.called.name,
                     {first.called.graph, second.called.graph}});
  }
}

// A pass may leave a computation in its module that nothing calls any more. Only a module's entry
// has a description.
bool is_unused_computation(const Model& model, GraphId id) {
  const auto is_described = [&](GraphId graph) {
    return find<std::string_view>(model[graph].metadata, keys::kDescription) != nullptr;
  };
  return traits_of(model).operators == OperatorSet::hlo && model[id].role == Graph::Role::entry &&
         !is_described(id) && is_described(model.main_graph());
}

std::vector<UnpairedCall> entry_pairs(const Model& a, const Model& b) {
  std::array<std::vector<Callee>, 2> entries;
  for (const int side : {0, 1}) {
    const Model& model = side == 0 ? a : b;
    entries[side].push_back({NodeId::none, {model[model.main_graph()].name, model.main_graph()}});
    for (const GraphId id : model.entry_graphs()) {
      if (id != model.main_graph() && !is_unused_computation(model, id))
        entries[side].push_back({NodeId::none, {model[id].name, id}});
    }
  }
  std::vector<UnpairedCall> pairs;
  add_pairs(pairs, entries);
  return pairs;
}

// Whether the subgraphs of a group's nodes should stay unpaired. The body of a new fusion
// corresponds to the group's own nodes, and the body of a call is not that of the loop which it
// wraps.
bool has_unrelated_bodies(const Matching& matching, const Group& group) {
  // The matcher of lowerings has already looked inside calls.
  const auto has_control_flow = [&](int side) {
    const Model& model = matching.model(side);
    return std::ranges::any_of(group.nodes[side], [&](NodeId id) {
      return !model[id].subgraphs.empty() && control_of(model, model[id]) != Control::call;
    });
  };
  if (group.is_lowered && !group.is_one_to_one())
    return !has_control_flow(0) || !has_control_flow(1);
  std::array<bool, 2> has_fusion{};
  std::array<std::string_view, 2> caller;
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    for (const NodeId id : group.nodes[side]) {
      const Node& node = model[id];
      has_fusion[side] = has_fusion[side] || fused_body(node) != GraphId::none;
      if (!node.subgraphs.empty() && model[node.subgraphs[0].graph].role == Graph::Role::body)
        caller[side] = node.op;
    }
  }
  return has_fusion[0] != has_fusion[1] ||
         (have_same_format(matching.model(0), matching.model(1)) && caller[0] != caller[1] &&
          !caller[0].empty() && !caller[1].empty());
}

// A graph gets its partner from the first call of it, so the most frequent pairs of callees go
// first.
void put_usual_calls_first(std::span<UnpairedCall> calls) {
  std::map<GraphPair, std::size_t> counts;
  for (const UnpairedCall& call : calls) ++counts[call.graphs];
  std::multimap<std::size_t, UnpairedCall, std::greater<>> sorted;
  for (const UnpairedCall& call : calls) sorted.emplace(counts[call.graphs], call);
  std::ranges::transform(sorted, calls.begin(), [](const auto& entry) { return entry.second; });
}

void match_from(Matching& matching, std::vector<UnpairedCall> pending, bool enters_functions) {
  std::array<std::map<GraphId, GraphId>, 2> partners;
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const UnpairedCall call = pending[next];
    const auto [first, second] = call.graphs;
    const auto known = partners[0].find(first);
    if (known != partners[0].end() && known->second == second) continue;
    const bool is_shared = matching.model(0)[first].role == Graph::Role::function ||
                           matching.model(1)[second].role == Graph::Role::function;
    if (known != partners[0].end() || partners[1].contains(second) ||
        (is_shared && next > 0 && !enters_functions)) {
      if (call.nodes[0] != NodeId::none) matching.unpaired_calls.push_back(call);
      continue;
    }
    partners[0][first] = second;
    partners[1][second] = first;
    matching.graphs.push_back(call.graphs);
    const std::size_t first_group = matching.groups.size();
    const std::size_t first_call = pending.size();
    match_graphs(matching, first, second);
    for (const Group& group : std::span(matching.groups).subspan(first_group)) {
      if (matching.model(0).graphs().size() == 1 || has_unrelated_bodies(matching, group)) continue;
      std::array<std::vector<Callee>, 2> inner;
      for (const int side : {0, 1}) {
        for (const NodeId id : group.nodes[side]) {
          for (const Subgraph& called : matching.model(side)[id].subgraphs)
            inner[side].push_back({id, called});
        }
      }
      add_pairs(pending, inner);
    }
    put_usual_calls_first(std::span(pending).subspan(first_call));
  }
}

void forget_graph(Matching& matching, int side, GraphId graph) {
  const Model& model = matching.model(side);
  for (const Port& port : model[graph].inputs)
    matching.inputs[side][row(port.value)] = ValueId::none;
  for (const NodeId id : model[graph].nodes) {
    matching.groups_of[side][row(id)] = kUnmatched;
    if (!matching.regions_of[side].empty()) matching.regions_of[side][row(id)] = kUnmatched;
    for (const Subgraph& inner : model[id].subgraphs) {
      if (model[inner.graph].parent == id) forget_graph(matching, side, inner.graph);
    }
  }
}

}  // namespace

Matching::Matching(const Model& a, const Model& b) : sides{Side(a), Side(b)} {
  for (const int side : {0, 1}) {
    groups_of[side].assign(model(side).nodes().size(), kUnmatched);
    inputs[side].assign(model(side).values().size(), ValueId::none);
  }
}

NodeId Matching::partner_of(int side, NodeId id) const {
  if (is_free(side, id)) return NodeId::none;
  const Group& group = groups[group_of(side, id)];
  return group.is_one_to_one() ? group.nodes[1 - side][0] : NodeId::none;
}

bool Matching::regions_allow(NodeId a, NodeId b) const {
  if (regions_of[0].empty()) return true;
  const std::uint32_t first = regions_of[0][row(a)];
  const std::uint32_t second = regions_of[1][row(b)];
  return first == second || first == kUnmatched || second == kUnmatched;
}

std::uint32_t Matching::add_group(Evidence found_by) {
  groups.push_back({{}, found_by});
  return static_cast<std::uint32_t>(groups.size() - 1);
}

void Matching::join(std::uint32_t group, int side, NodeId id) {
  groups[group].nodes[side].push_back(id);
  groups_of[side][row(id)] = group;
}

void Matching::forget_groups_from(std::uint32_t first) {
  for (const Group& group : std::span(groups).subspan(first)) {
    for (const int side : {0, 1}) {
      for (const NodeId id : group.nodes[side]) groups_of[side][row(id)] = kUnmatched;
    }
  }
  groups.resize(first);
}

FlatModel& Matching::flat_model(int side) {
  if (flat_models[side] == nullptr) flat_models[side] = std::make_unique<FlatModel>(sides[side]);
  return *flat_models[side];
}

// A damaged file may have a payload that reads its own result, so the steps are limited.
ValueId Matching::resolved(int side, ValueId id) const {
  for (std::size_t steps = aliases[side].size(); steps > 0; --steps) {
    const auto found = aliases[side].find(id);
    if (found == aliases[side].end() || found->second == ValueId::none) break;
    id = found->second;
  }
  return id;
}

std::vector<NodeId> Matching::nodes_in(int side, GraphId graph) const {
  std::vector<NodeId> all;
  all.reserve(model(side)[graph].nodes.size());
  for (const NodeId id : model(side)[graph].nodes) {
    if (opened[side].contains(id)) {
      std::ranges::copy(nodes_in(side, model(side)[id].subgraphs[0].graph),
                        std::back_inserter(all));
    } else {
      all.push_back(id);
    }
  }
  return all;
}

std::uint64_t Matching::source_of(int side, ValueId id) const {
  if (id == ValueId::none) return kUnmatched;
  id = resolved(side, id);
  if (const NodeId producer = model(side)[id].producer; producer != NodeId::none)
    return group_of(side, producer);
  const ValueId partner = inputs[side][row(id)];
  return partner == ValueId::none ? kUnmatched
                                  : (std::uint64_t{1} << 32U) + row(side == 0 ? id : partner);
}

std::vector<std::uint32_t> pair_ports(const Matching& matching, const std::vector<Port>& a,
                                      const std::vector<Port>& b) {
  const auto value_of = [&](int side, std::size_t i) -> const Value& {
    return matching.model(side)[(side == 0 ? a : b)[i].value];
  };
  const auto binds_by_name = [&](int side, std::size_t i) {
    const Model& model = matching.model(side);
    return traits_of(model).binds_ports_by_name &&
           model[value_of(side, i).graph].role == Graph::Role::entry;
  };
  if (a.size() != b.size() && !a.empty() && !b.empty() &&
      !(binds_by_name(0, 0) && binds_by_name(1, 0)))
    return align_ports({&matching.model(0), &matching.model(1)}, {a, b});
  return pair_up(a.size(), b.size(), [&](int side, std::size_t i) {
    return binds_by_name(side, i) ? value_of(side, i).name : std::string_view();
  });
}

void rematch_graphs(Matching& matching, GraphPair pair) {
  matching.graphs.clear();
  matching.unpaired_calls.clear();
  for (const int side : {0, 1}) forget_graph(matching, side, pair[side]);
  match_from(matching, {{{NodeId::none, NodeId::none}, {}, pair}}, false);
}

Matching match_models(const Model& a, const Model& b, Lowerings lowerings, ContentHashes contents) {
  Matching matching(a, b);
  matching.contents = std::move(contents);
  matching.lowerings = lowerings;
  match_from(matching, entry_pairs(a, b), true);
  matching.lowerings = Lowerings::never;
  matching.flat_models = {};
  std::array<std::set<GraphId>, 2> paired;
  std::array<std::set<GraphId>, 2> called;
  for (const int side : {0, 1}) {
    for (const GraphPair& pair : matching.graphs) paired[side].insert(pair[side]);
    for (const UnpairedCall& call : matching.unpaired_calls) called[side].insert(call.graphs[side]);
  }
  // Graphs without a partner are listed too, unless the node that holds or calls them accounts for
  // them, as an added or removed node does.
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    const std::vector<bool> in_view = graphs_in_view(model);
    for (const GraphId id : graph_ids(model)) {
      const NodeId parent = model[id].parent;
      const auto has_graphs = [&](NodeId partner) {
        return !matching.model(1 - side)[partner].subgraphs.empty();
      };
      const bool is_accounted_for =
          model[id].role == Graph::Role::function || is_unused_computation(model, id) ||
          called[side].contains(id) ||
          (parent != NodeId::none &&
           (!paired[side].contains(model[parent].graph) || matching.is_free(side, parent) ||
            has_unrelated_bodies(matching, matching.groups[matching.group_of(side, parent)]) ||
            (model[id].role == Graph::Role::payload &&
             std::ranges::none_of(matching.groups[matching.group_of(side, parent)].nodes[1 - side],
                                  has_graphs))));
      if (in_view[row(id)] && !is_accounted_for && !paired[side].contains(id))
        matching.graphs.push_back(side == 0 ? GraphPair{id, GraphId::none}
                                            : GraphPair{GraphId::none, id});
    }
  }
  return matching;
}

}  // namespace irlens::matching
