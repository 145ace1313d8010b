// Seed-and-extend graph matching. Anchors (ports, weight names, recorded origins) are the seeds,
// and propagation.cpp extends them along edges. What is still free is then tried by name,
// neighbourhood hash and file order, and last as a part of a fusion or as a replaced operator.
#include "match/graph_matcher.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "dialects/format_traits.h"
#include "match/fused_bodies.h"
#include "match/fusion.h"
#include "match/lowering/signs.h"
#include "match/propagation.h"
#include "match/regions.h"
#include "match/scores.h"
#include "match/stored_origins.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::matching {
namespace {

using Tier = Propagation::Tier;

// Which nodes are proposed when several on one side have the same key.
enum class SharedKeys : std::uint8_t { skip, pair_in_order };

class GraphMatcher {
 public:
  GraphMatcher(Matching& matching, GraphId a, GraphId b)
      : matching_(matching),
        graphs_{a, b},
        propagation_(matching, a, b),
        first_group_(static_cast<std::uint32_t>(matching.groups.size())) {}
  void match(const Regions& regions = {});

 private:
  std::span<const NodeId> nodes(int side) const { return propagation_.nodes(side); }
  void follow_contents();
  void follow_origins();
  void follow_regions(const Regions& regions);
  void pair_parameters(const std::array<ValueId, 2>& inputs);
  void start_at_ports();
  /// Proposes free nodes that have the same key. `keys(side, node, add)` gives a node's keys.
  template <class Keys>
  void propose_by(Tier tier, Evidence found_by, int bonus, SharedKeys shared, Keys keys);
  void propose_leftovers();

  Matching& matching_;
  GraphPair graphs_;
  Propagation propagation_;
  std::uint32_t first_group_;
};

template <class Keys>
void GraphMatcher::propose_by(Tier tier, Evidence found_by, int bonus, SharedKeys shared,
                              Keys keys) {
  std::unordered_map<Hash, std::array<std::vector<NodeId>, 2>> buckets;
  for (const int side : {0, 1}) {
    for (const NodeId id : nodes(side)) {
      if (matching_.is_free(side, id))
        keys(side, id, [&](Hash key) { buckets[key][side].push_back(id); });
    }
  }
  for (const auto& [key, lists] : buckets) {
    if (shared == SharedKeys::skip && (lists[0].size() != 1 || lists[1].size() != 1)) continue;
    for (std::size_t i = 0; i < std::min(lists[0].size(), lists[1].size()); ++i) {
      const Features& a = matching_.sides[0][lists[0][i]];
      const Features& b = matching_.sides[1][lists[1][i]];
      if (relation_of(a, b) != Relation::unrelated) {
        propagation_.propose(lists[0][i], lists[1][i], tier, found_by, bonus);
      } else if (found_by == Evidence::weight && a.can_be_fusion != b.can_be_fusion) {
        // Such as a LayerNormalization, and the Mul by its scale.
        propagation_.propose(lists[0][i], lists[1][i], Tier::likely, found_by, bonus);
      }
    }
  }
}

void GraphMatcher::follow_contents() {
  if (matching_.contents[0].empty()) return;
  std::map<Hash, std::array<std::vector<NodeId>, 2>> alike;
  for (const int side : {0, 1}) {
    for (const NodeId id : nodes(side))
      alike[matching_.contents[side][row(id)]][side].push_back(id);
  }
  for (const auto& [hash, lists] : alike) {
    if (hash == 0 || lists[0].size() != 1 || lists[1].size() != 1) continue;
    const std::uint32_t group = matching_.add_group(Evidence::structure);
    for (const int side : {0, 1}) matching_.join(group, side, lists[side][0]);
  }
}

// If both models have the same format, their origins name nodes of a third, earlier model.
void GraphMatcher::follow_origins() {
  const bool is_first_graph = matching_.graphs.size() == 1;
  if (have_same_format(matching_.model(0), matching_.model(1)) || !is_first_graph) return;
  for (const int later : {1, 0}) {
    const StoredOrigins origins(matching_.model(1 - later), matching_.model(later));
    for (const NodeId id : nodes(later)) {
      auto [sources, found_by] = origins.of(id);
      std::erase_if(sources, [&](NodeId source) {
        return matching_.model(1 - later)[source].graph != graphs_[1 - later];
      });
      if (sources.empty() || !matching_.is_free(later, id)) continue;
      std::uint32_t group = kUnmatched;
      for (const NodeId source : sources)
        group = std::min(group, matching_.group_of(1 - later, source));
      if (group == kUnmatched) group = matching_.add_group(found_by);
      matching_.join(group, later, id);
      for (const NodeId source : sources) {
        if (matching_.is_free(1 - later, source)) matching_.join(group, 1 - later, source);
      }
    }
  }
}

void GraphMatcher::follow_regions(const Regions& regions) {
  for (const auto& fusion : regions.fusions) {
    const auto are_free = [&](int side) {
      return std::ranges::all_of(fusion[side],
                                 [&](NodeId id) { return matching_.is_free(side, id); });
    };
    if (!are_free(0) || !are_free(1)) continue;
    const std::uint32_t group = matching_.add_group(Evidence::value);
    for (const int side : {0, 1}) {
      for (const NodeId id : fusion[side]) matching_.join(group, side, id);
    }
  }
  for (const auto [a, b] : regions.ends)
    propagation_.propose(a, b, Tier::sure, Evidence::value, scores::kSameValueName);
}

// Nodes that only declare paired inputs, as HLO's `parameter` does, are a pair whatever reads them.
void GraphMatcher::pair_parameters(const std::array<ValueId, 2>& inputs) {
  std::array<NodeId, 2> declaring{};
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    const auto users = model.users(inputs[side]);
    if (users.size() != 1 || !propagation_.is_free(side, users[0]) ||
        !restates_input(model, model[users[0]]))
      return;
    declaring[side] = users[0];
  }
  propagation_.propose(declaring[0], declaring[1], Tier::sure, Evidence::structure,
                       scores::kDeclaresSameInput);
}

void GraphMatcher::start_at_ports() {
  for (const bool inputs : {true, false}) {
    const std::vector<Port> a = ports_of(matching_.model(0), graphs_[0], inputs);
    const std::vector<Port> b = ports_of(matching_.model(1), graphs_[1], inputs);
    const std::vector<std::uint32_t> places = pair_ports(matching_, a, b);
    for (std::size_t i = 0; inputs && i < a.size(); ++i) {
      if (places[i] == kUnmatched) continue;
      matching_.inputs[0][row(a[i].value)] = b[places[i]].value;
      matching_.inputs[1][row(b[places[i]].value)] = a[i].value;
      pair_parameters({a[i].value, b[places[i]].value});
    }
    for (std::size_t i = 0; i < a.size(); ++i) {
      if (places[i] == kUnmatched) continue;
      if (inputs) propagation_.propose_users({&a[i].value, 1}, {&b[places[i]].value, 1});
      if (!inputs)
        propagation_.propose_producers(a[i].value, b[places[i]].value, scores::kGivesSameOutput);
    }
  }
}

void GraphMatcher::propose_leftovers() {
  // Some values had too many users to try every pair of them. Most of those are matched by now.
  std::set<std::uint32_t> above;
  for (const NodeId id : nodes(0)) {
    if (matching_.is_free(0, id))
      for_each_producer(matching_.model(0), id,
                        [&](NodeId producer) { above.insert(matching_.group_of(0, producer)); });
  }
  above.erase(kUnmatched);
  for (const std::uint32_t group : above) propagation_.propose_around(group);
  propagation_.run(Tier::ambiguous);

  const auto features = [&](int side, NodeId id) -> const Features& {
    return matching_.sides[side][id];
  };
  propose_by(
      Tier::ambiguous, Evidence::name, 0, SharedKeys::skip, [&](int side, NodeId id, auto add) {
        const std::string_view name = matching_.model(side)[id].name;
        const bool has_edges =
            !matching_.model(side)[id].inputs.empty() || !matching_.model(side)[id].outputs.empty();
        if (!is_generated_name(name) || !has_edges) add(std::hash<std::string_view>()(name));
      });
  propose_by(
      Tier::ambiguous, Evidence::neighbourhood, 0, SharedKeys::skip,
      [&](int side, NodeId id, auto add) {
        const Features& own = features(side, id);
        if (matching_.model(side)[id].kind != Node::Kind::constant)
          add(combine(combine(own.upstream[kTwoSteps], own.downstream[kTwoSteps]), own.settings));
      });
  propagation_.run(Tier::ambiguous);
  propose_by(Tier::ambiguous, Evidence::order, 0, SharedKeys::pair_in_order,
             [&](int side, NodeId id, auto add) {
               const Node& node = matching_.model(side)[id];
               const Hash name =
                   node.op == keys::kUnknownOp ? std::hash<std::string_view>()(node.name) : 0;
               add(combine(features(side, id).upstream[kAllSteps],
                           features(side, id).downstream[kAllSteps] + name));
             });
  propagation_.run(Tier::ambiguous);
}

void GraphMatcher::match(const Regions& regions) {
  // Groups that need no search.
  follow_contents();
  follow_origins();
  follow_fused_bodies(matching_, graphs_);
  follow_regions(regions);
  for (std::uint32_t group = first_group_; group < matching_.groups.size(); ++group)
    propagation_.propose_around(group);

  // Anchors.
  start_at_ports();
  propose_by(Tier::sure, Evidence::weight, 0, SharedKeys::skip, [&](int side, NodeId id, auto add) {
    if (matching_.sides[side][id].weight_name == 0) return;
    for (const std::string& name : weight_names(matching_.sides[side], matching_.model(side)[id]))
      add(std::hash<std::string>()(name));
  });
  propose_by(
      Tier::sure, Evidence::origin, scores::kSameOrigin, SharedKeys::skip,
      [&](int side, NodeId id, auto add) {
        const Node& node = matching_.model(side)[id];
        // The names of FX and Edge nodes are auto-numbered, and shift between two exports.
        if (!node.origins.empty() && node.origins[0].stage != "fx" &&
            node.origins[0].stage != "edge")
          add(std::hash<std::string_view>()(node.origins[0].name));
        else if (traits_of(matching_.model(side)).nodes_keep_source_names && !node.is_implied)
          add(std::hash<std::string_view>()(node.name));
      });
  // A kernel has no outputs to start from, so its only store, loop or branch takes their place.
  if (matching_.model(0)[graphs_[0]].outputs.empty()) {
    propose_by(Tier::sure, Evidence::structure, 0, SharedKeys::skip,
               [&](int side, NodeId id, auto add) {
                 const Node& node = matching_.model(side)[id];
                 if (node.outputs.empty() || !node.subgraphs.empty())
                   add(std::hash<std::string_view>()(node.op));
               });
  }
  propagation_.run(Tier::sure);
  propose_by(Tier::likely, Evidence::weight, scores::kUniqueRawWeightName, SharedKeys::skip,
             [&](int side, NodeId id, auto add) {
               const Features& own = matching_.sides[side][id];
               if (own.raw_weight_name != 0) add(combine(own.raw_weight_name, own.settings));
             });
  propagation_.run(Tier::ambiguous);

  // What no anchor leads to.
  propose_leftovers();
  absorb_neighbours(matching_, propagation_, first_group_);
  const auto replaced = static_cast<std::uint32_t>(matching_.groups.size());
  propagation_.run(Tier::replaced);
  absorb_neighbours(matching_, propagation_, replaced);
  // Constants that have lost their users can be reached along no edge.
  propose_by(Tier::ambiguous, Evidence::order, 0, SharedKeys::pair_in_order,
             [&](int side, NodeId id, auto add) {
               const Features& own = matching_.sides[side][id];
               if (matching_.sides[side].is_constant(id))
                 add(combine(own.upstream[kAllSteps], own.raw_weight_name));
             });
  propagation_.run(Tier::ambiguous);
}

// Lookalikes are guesses, and so is a replacement unless both stand in exactly the same place.
void mark_guesses(Matching& matching, std::uint32_t first_group) {
  for (Group& group : std::span(matching.groups).subspan(first_group)) {
    if (group.found_by == Evidence::order) group.is_guess = true;
    if (group.found_by != Evidence::position) continue;
    const Similarity similarity(matching, group.nodes[0][0], group.nodes[1][0]);
    group.is_guess = similarity.conflicts > 0 || similarity.shared_operands == 0;
  }
}

}  // namespace

void match_graphs(Matching& matching, GraphId a, GraphId b) {
  const auto first_group = static_cast<std::uint32_t>(matching.groups.size());
  GraphMatcher(matching, a, b).match();
  // If the names of values contradict that match, it is made again within their regions.
  std::optional<Regions> regions;
  if (have_same_format(matching.model(0), matching.model(1)))
    regions = find_regions(matching, {a, b}, first_group);
  if (regions) {
    matching.forget_groups_from(first_group);
    GraphMatcher(matching, a, b).match(*regions);
  }
  mark_guesses(matching, first_group);
  if (matching.lowerings == Lowerings::never) return;
  const Signs signs = signs_of_lowering(matching, {a, b}, first_group);
  const std::size_t unexplained = signs == Signs::weak ? count_unexplained(matching, a) : 0;
  if (signs == Signs::none || (signs == Signs::weak && unexplained == 0)) return;
  const std::vector<Group> plain(matching.groups.begin() + first_group, matching.groups.end());
  const std::size_t first_link = matching.lowering.links.size();
  matching.forget_groups_from(first_group);
  match_lowered(matching, {a, b});
  if (signs == Signs::strong || count_unexplained(matching, a) < unexplained) return;

  matching.forget_groups_from(first_group);
  matching.lowering.links.resize(first_link);
  matching.lowered_graphs.erase(a);
  for (const Group& group : plain) {
    const std::uint32_t number = matching.add_group(group.found_by);
    matching.groups[number].is_guess = group.is_guess;
    for (const int side : {0, 1}) {
      for (const NodeId id : group.nodes[side]) matching.join(number, side, id);
    }
  }
}

}  // namespace irlens::matching
