#include "match/lowering/lowering.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/disjoint_sets.h"
#include "match/lowering/anchors.h"
#include "match/lowering/leftovers.h"
#include "match/lowering/named_regions.h"
#include "match/matching.h"
#include "model/dataflow.h"

namespace irlens::matching {
namespace {

bool may_be_same_tensor(const Type& a, const Type& b) {
  return !a.element_count() || !b.element_count() || a.element_count() == b.element_count();
}

// A program that updates its buffers has more outputs than its source, and they come first.
std::vector<std::array<Index, 2>> pair_outputs(const Matching& matching, const GraphPair& pair,
                                               const FlatGraphs& graphs) {
  const std::array ports{ports_of(matching.model(0), pair[0], false),
                         ports_of(matching.model(1), pair[1], false)};
  std::vector<std::uint32_t> places = pair_ports(matching, ports[0], ports[1]);
  const std::size_t count = graphs[0].outputs.size();
  if (count != ports[0].size() || graphs[1].outputs.size() != ports[1].size()) {
    places.assign(count, kUnmatched);
    for (Index i = 0; i < std::min(count, graphs[1].outputs.size()); ++i) places[i] = i;
  }
  std::vector<std::array<Index, 2>> pairs;
  for (Index i = 0; i < count; ++i) {
    if (places[i] != kUnmatched) pairs.push_back({i, places[i]});
  }
  return pairs;
}

// The values that come into both graphs and correspond: inputs, and captures of an outer graph's.
std::array<std::vector<ValueId>, 2> paired_inputs(const Matching& matching, const GraphPair& pair) {
  std::array<std::vector<ValueId>, 2> inputs;
  for (const Port& port : ports_of(matching.model(0), pair[0], true)) {
    const ValueId partner = matching.inputs[0][row(port.value)];
    if (partner == ValueId::none || !may_be_same_tensor(port.type, matching.model(1)[partner].type))
      continue;
    inputs[0].push_back(port.value);
    inputs[1].push_back(partner);
  }
  std::map<std::uint64_t, std::array<std::vector<ValueId>, 2>> captured;
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    const NodeId parent = model[pair[side]].parent;
    if (parent == NodeId::none) continue;
    for (const ValueId value : model[parent].captures)
      captured[matching.source_of(side, value)][side].push_back(value);
  }
  for (const auto& [source, values] : captured) {
    if (source == kUnmatched || values[0].size() != 1 || values[1].size() != 1) continue;
    for (const int side : {0, 1}) inputs[side].push_back(values[side][0]);
  }
  return inputs;
}

// A doubtful link of a view says little, and must not make a guess of a group that is sure.
bool is_doubtful_view(const Link& link) { return link.is_guess && link.level >= Level::layout; }

// Owners that are linked, directly or not, form a group. A copy joins one only if it has no other.
void add_groups(Matching& matching, std::span<const Link> links) {
  std::map<std::pair<int, NodeId>, std::uint32_t> numbers;
  std::vector<std::pair<int, NodeId>> owners;
  const auto number = [&](int side, NodeId id) {
    const auto [found, is_new] = numbers.try_emplace({side, id}, owners.size());
    if (is_new) owners.emplace_back(side, id);
    return found->second;
  };
  std::vector<const Link*> used;
  const auto has_group = [&](const Link& link, int side) {
    return numbers.contains({side, link.owners[side]});
  };
  const auto use = [&](auto is_wanted) {
    for (const Link& link : links) {
      if (!is_wanted(link)) continue;
      for (const int side : {0, 1}) number(side, link.owners[side]);
      used.push_back(&link);
    }
  };
  const auto is_in_fusion = [](const Link& link) { return link.nodes[1] != link.owners[1]; };
  use([&](const Link& link) { return !link.secondary_side && !is_doubtful_view(link); });
  use([&](const Link& link) {
    return link.secondary_side && !is_doubtful_view(link) && !has_group(link, *link.secondary_side);
  });
  use([&](const Link& link) {
    return is_doubtful_view(link) && !has_group(link, 0) &&
           (is_in_fusion(link) || (link.is_anchor && !has_group(link, 1)));
  });
  DisjointSets sets(owners.size());
  for (const Link* link : used) sets.unite(number(0, link->owners[0]), number(1, link->owners[1]));
  std::ranges::stable_sort(used, {}, [](const Link* link) {
    return std::tuple(is_doubtful_view(*link), !link->is_anchor, link->level);
  });
  std::vector<std::uint32_t> groups(owners.size(), kUnmatched);
  for (const Link* link : used) {
    std::uint32_t& group = groups[sets.find(number(0, link->owners[0]))];
    const bool is_first = group == kUnmatched;
    if (is_first) group = matching.add_group(link->found_by);
    Group& own = matching.groups[group];
    own.is_lowered = true;
    own.is_guess = own.is_guess || (link->is_guess && (is_first || !is_doubtful_view(*link)));
    for (const int side : {0, 1}) {
      if (matching.is_free(side, link->owners[side]))
        matching.join(group, side, link->owners[side]);
    }
  }
}

// Constants and declarations of inputs are no steps. They are paired through their readers.
void pair_sources(Matching& matching, std::uint32_t first_group,
                  const std::array<std::vector<ValueId>, 2>& inputs) {
  const auto pair_up = [&](NodeId a, NodeId b) {
    if (!matching.is_free(0, a) || !matching.is_free(1, b)) return;
    const std::uint32_t group = matching.add_group(Evidence::structure);
    matching.groups[group].is_lowered = true;
    matching.join(group, 0, a);
    matching.join(group, 1, b);
  };
  const auto declaration = [&](int side, ValueId input) {
    const Model& model = matching.model(side);
    const auto users = model.users(input);
    return users.size() == 1 && restates_input(model, model[users[0]]) ? users[0] : NodeId::none;
  };
  const auto constant = [&](int side, const Operand& operand) {
    if (operand.value == ValueId::none) return NodeId::none;
    const NodeId producer = matching.model(side)[operand.value].producer;
    return producer != NodeId::none && matching.sides[side].is_constant(producer) ? producer
                                                                                  : NodeId::none;
  };
  const std::size_t end = matching.groups.size();
  for (std::size_t i = 0; i < inputs[0].size(); ++i)
    pair_up(declaration(0, inputs[0][i]), declaration(1, inputs[1][i]));
  for (std::size_t number = first_group; number < end; ++number) {
    const NodeId a = matching.groups[number].nodes[0][0];
    const NodeId b = matching.groups[number].nodes[1][0];
    if (!matching.groups[number].is_one_to_one() ||
        matching.sides[0][a].op != matching.sides[1][b].op)
      continue;
    const auto first = matching.model(0)[a].inputs;
    const auto second = matching.model(1)[b].inputs;
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i)
      pair_up(constant(0, first[i]), constant(1, second[i]));
  }
}

}  // namespace

void match_lowered(Matching& matching, const GraphPair& graphs) {
  const auto first_group = static_cast<std::uint32_t>(matching.groups.size());
  const std::size_t first_link = matching.lowering.links.size();
  const std::array<std::vector<ValueId>, 2> inputs = paired_inputs(matching, graphs);
  const FlatGraphs flat{FlatGraph(matching.flat_model(0), graphs[0], inputs[0]),
                        FlatGraph(matching.flat_model(1), graphs[1], inputs[1])};
  link_nodes(flat, find_anchors(flat, pair_outputs(matching, graphs, flat)), matching.lowering);
  apply_regions(matching, graphs, first_link);
  add_groups(matching, std::span(matching.lowering.links).subspan(first_link));
  pair_sources(matching, first_group, inputs);
  matching.lowered_graphs.insert(graphs[0]);
  for (const int side : {0, 1}) {
    matching.opened[side].insert(flat[side].opened.begin(), flat[side].opened.end());
    for (const auto [from, to] : flat[side].aliases) matching.aliases[side].emplace(from, to);
  }
}

}  // namespace irlens::matching
