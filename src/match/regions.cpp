// Union-find merges the regions that end in one node, and a flood fill upstream from the kept
// values assigns the other nodes.
#include "match/regions.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <unordered_map>

#include "base/buckets.h"
#include "base/disjoint_sets.h"
#include "base/name_table.h"
#include "model/dataflow.h"

namespace irlens::matching {
namespace {

using Nodes = std::vector<NodeId>;
using Values = std::array<ValueId, 2>;

// Names are trusted only if this many matched pairs kept theirs for each pair that did not.
constexpr std::size_t kPairsPerRenumberedName = 10;

// False for names such as `v12` and `%3`, which each file numbers from the start.
bool is_word(std::string_view name) {
  return std::ranges::count_if(name, [](unsigned char c) { return std::isalpha(c) != 0; }) > 1;
}

// A node that produces a kept value.
struct End {
  std::uint32_t kept_results = 0;
  bool is_paired = false;
};

class RegionFinder {
 public:
  RegionFinder(Matching& matching, const GraphPair& graphs, std::uint32_t first_group)
      : matching_(matching),
        graphs_(graphs),
        groups_(std::span(matching.groups).subspan(first_group)) {}
  std::optional<Regions> find();

 private:
  std::span<const NodeId> nodes(int side) const {
    return matching_.model(side)[graphs_[side]].nodes;
  }
  NodeId producer(int side, const Values& value) const {
    return matching_.model(side)[value[side]].producer;
  }
  std::uint32_t& region_of(int side, NodeId id) { return matching_.regions_of[side][row(id)]; }
  End end_at(int side, NodeId id) const {
    const auto found = ends_[side].find(id);
    return found == ends_[side].end() ? End() : found->second;
  }
  bool is_same_operator_pair(const Group& group) const;
  bool has_unexplained_nodes() const;
  void find_shared_names();
  bool drop_renumbered_names();
  std::uint32_t mark_ends();
  void spread_upstream(int side);
  void find_fusion(const std::array<Nodes, 2>& members, Regions& regions) const;
  bool contradicts_match(const Regions& regions) const;

  Matching& matching_;
  GraphPair graphs_;
  std::span<const Group> groups_;
  NameTable<Values> named_;
  std::vector<Values> kept_;
  std::array<std::unordered_map<NodeId, End>, 2> ends_;
};

bool RegionFinder::is_same_operator_pair(const Group& group) const {
  return group.is_one_to_one() &&
         matching_.sides[0][group.nodes[0][0]].op == matching_.sides[1][group.nodes[1][0]].op;
}

bool RegionFinder::has_unexplained_nodes() const {
  const auto has_leftovers = [&](int side) {
    return std::ranges::any_of(nodes(side), [&](NodeId id) { return matching_.is_free(side, id); });
  };
  return (has_leftovers(0) && has_leftovers(1)) ||
         !std::ranges::all_of(groups_,
                              [&](const Group& group) { return is_same_operator_pair(group); });
}

void RegionFinder::find_shared_names() {
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    for (const NodeId id : nodes(side)) {
      for (const ValueId result : model[id].outputs) {
        if (result == ValueId::none || !is_word(model[result].name) ||
            matching_.sides[side].is_constant(id))
          continue;
        named_.insert(model[result].name, {ValueId::none, ValueId::none}).first[side] = result;
      }
    }
  }
}

// After a node is inserted, the `add_17` of one export is the `add_18` of the next. Fills `kept_`
// with the other names, and returns whether they can be used.
bool RegionFinder::drop_renumbered_names() {
  const auto is_shared = [&](std::string_view name) {
    const Values* found = named_.find(name);
    return found != nullptr && std::ranges::count(*found, ValueId::none) == 0;
  };
  std::size_t agreeing = 0;
  std::vector<std::string_view> renumbered;
  for (const Group& group : groups_) {
    if (!is_same_operator_pair(group) || matching_.sides[0][group.nodes[0][0]].settings !=
                                             matching_.sides[1][group.nodes[1][0]].settings)
      continue;
    std::array<std::string_view, 2> names;
    for (const int side : {0, 1}) {
      const Model& model = matching_.model(side);
      const auto results = model[group.nodes[side][0]].outputs;
      if (!results.empty() && results[0] != ValueId::none) names[side] = model[results[0]].name;
    }
    if (!is_shared(names[0]) && !is_shared(names[1])) continue;
    if (names[0] == names[1]) {
      ++agreeing;
    } else {
      renumbered.insert(renumbered.end(), names.begin(), names.end());
    }
  }
  if (renumbered.size() / 2 * kPairsPerRenumberedName > agreeing) return false;
  for (const std::string_view name : renumbered) named_[name] = {ValueId::none, ValueId::none};

  const Model& model = matching_.model(0);
  for (const NodeId id : nodes(0)) {
    for (const ValueId result : model[id].outputs) {
      if (result != ValueId::none && is_shared(model[result].name))
        kept_.push_back(*named_.find(model[result].name));
    }
  }
  // The graph's own outputs keep their names whatever is done to it.
  return std::ranges::any_of(kept_, [&](const Values& v) { return !model.users(v[0]).empty(); });
}

// Starts a region at each kept value, and returns their number. The kept results of one node share
// a region.
std::uint32_t RegionFinder::mark_ends() {
  DisjointSets merged(kept_.size());
  for (std::uint32_t own = 0; own < kept_.size(); ++own) {
    for (const int side : {0, 1}) {
      std::uint32_t& region = region_of(side, producer(side, kept_[own]));
      if (region != kUnmatched) merged.unite(region, own);
      region = own;
      ++ends_[side][producer(side, kept_[own])].kept_results;
    }
  }
  for (const Values& value : kept_) {
    for (const int side : {0, 1}) {
      std::uint32_t& region = region_of(side, producer(side, value));
      region = merged.find(region);
    }
  }
  return static_cast<std::uint32_t>(kept_.size());
}

// A node that several regions read belongs to none of them.
void RegionFinder::spread_upstream(int side) {
  constexpr std::uint32_t kShared = kUnmatched - 1;
  const Model& model = matching_.model(side);
  Nodes pending;
  for (const Values& value : kept_) pending.push_back(producer(side, value));
  while (!pending.empty()) {
    const NodeId user = pending.back();
    pending.pop_back();
    for_each_producer(model, user, [&](NodeId id) {
      std::uint32_t& region = region_of(side, id);
      if (model[id].graph != graphs_[side] || ends_[side].contains(id) || region == kShared ||
          region == region_of(side, user) || matching_.sides[side].is_constant(id))
        return;
      region = region == kUnmatched ? region_of(side, user) : kShared;
      pending.push_back(id);
    });
  }
  for (const NodeId id : nodes(side)) {
    if (region_of(side, id) == kShared) region_of(side, id) = kUnmatched;
  }
}

// If one side of a region is a single new operator, it is a fusion of the other side's nodes.
// Reshapes around it are ignored, such as those that a Gemm needs for more than two dimensions.
void RegionFinder::find_fusion(const std::array<Nodes, 2>& members, Regions& regions) const {
  for (const int side : {1, 0}) {
    const auto moves_data = [&](int of) {
      return [&, of](NodeId id) { return matching_.sides[of][id].kind == OperatorKind::layout; };
    };
    std::array<Nodes, 2> fusion = members;
    const bool has_reshapes = std::erase_if(fusion[side], moves_data(side)) > 0;
    if (fusion[side].size() != 1) continue;
    const NodeId fused = fusion[side][0];
    const Features& features = matching_.sides[side][fused];
    if (has_reshapes) std::erase_if(fusion[1 - side], moves_data(1 - side));
    if (fusion[1 - side].size() < 2) continue;
    const bool is_new = std::ranges::none_of(fusion[1 - side], [&](NodeId part) {
      return matching_.sides[1 - side][part].op == features.op;
    });
    if (is_new && (features.can_be_fusion || end_at(side, fused).kept_results > 1))
      return regions.fusions.push_back(std::move(fusion));
  }
}

bool RegionFinder::contradicts_match(const Regions& regions) const {
  const auto is_known = [&](const std::array<Nodes, 2>& fusion) {
    const std::uint32_t group = matching_.group_of(0, fusion[0][0]);
    return std::ranges::all_of(std::array{0, 1}, [&](int side) {
      return std::ranges::all_of(fusion[side], [&](NodeId id) {
        return group != kUnmatched && matching_.group_of(side, id) == group;
      });
    });
  };
  const auto is_within_region = [&](const Group& group) {
    return std::ranges::all_of(group.nodes[0], [&](NodeId a) {
      return std::ranges::all_of(group.nodes[1],
                                 [&](NodeId b) { return matching_.regions_allow(a, b); });
    });
  };
  return !std::ranges::all_of(regions.fusions, is_known) ||
         !std::ranges::all_of(groups_, is_within_region);
}

std::optional<Regions> RegionFinder::find() {
  if (!has_unexplained_nodes()) return {};
  find_shared_names();
  if (!drop_renumbered_names()) return {};
  for (const int side : {0, 1}) {
    matching_.regions_of[side].resize(matching_.model(side).nodes().size(), kUnmatched);
    // A graph may be matched more than once.
    for (const NodeId id : nodes(side)) region_of(side, id) = kUnmatched;
  }
  const std::uint32_t count = mark_ends();

  Regions regions;

  for (const Values& value : kept_) {
    const std::array ends{producer(0, value), producer(1, value)};
    if (matching_.sides[0][ends[0]].op != matching_.sides[1][ends[1]].op) continue;
    regions.ends.push_back(ends);
    for (const int side : {0, 1}) ends_[side][ends[side]].is_paired = true;
  }
  std::array<Buckets<NodeId>, 2> members;
  for (const int side : {0, 1}) {
    spread_upstream(side);
    members[side] = Buckets<NodeId>(count, [&](auto add) {
      for (const NodeId id : nodes(side)) {
        if (region_of(side, id) != kUnmatched && !end_at(side, id).is_paired &&
            !matching_.model(side)[id].is_implied)
          add(region_of(side, id), id);
      }
    });
  }
  for (std::uint32_t region = 0; region < count; ++region) {
    const std::span<const NodeId> a = members[0][region];
    const std::span<const NodeId> b = members[1][region];
    if (!a.empty() && !b.empty())
      find_fusion({Nodes(a.begin(), a.end()), Nodes(b.begin(), b.end())}, regions);
  }
  if (!contradicts_match(regions)) return {};
  return regions;
}

}  // namespace

std::optional<Regions> find_regions(Matching& matching, const GraphPair& graphs,
                                    std::uint32_t first_group) {
  return RegionFinder(matching, graphs, first_group).find();
}

}  // namespace irlens::matching
