// A hash join of a fusion's body with the unfused graph, on `op_name`, operator and result size.
#include "match/fused_bodies.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "dialects/fusions.h"
#include "model/metadata_keys.h"

namespace irlens::matching {
namespace {

// Compilers add and drop these freely.
bool only_moves_data(const Features& features) {
  return features.kind == OperatorKind::layout || features.kind == OperatorKind::shape;
}

// True also where the body cannot tell, or is too large to search.
bool may_contain(const Side& fused, GraphId body, const Features& part) {
  constexpr std::size_t kMaxSearched = 256;
  const auto nodes = fused.model[body].nodes;
  return nodes.size() > kMaxSearched || only_moves_data(part) ||
         part.kind == OperatorKind::control_flow ||
         std::ranges::any_of(nodes, [&](NodeId id) { return fused[id].op == part.op; });
}

using SharedOrigin = std::tuple<std::string_view, Hash, std::uint64_t>;

std::optional<SharedOrigin> origin_of(const Side& side, NodeId id) {
  const auto* name = find<std::string_view>(side.model[id].metadata, keys::kOpName);
  if (name == nullptr || only_moves_data(side[id])) return std::nullopt;
  return SharedOrigin{*name, side[id].op, side[id].element_count};
}

}  // namespace

bool body_allows(const Matching& matching, NodeId a, NodeId b) {
  const GraphId first = fused_body(matching.model(0)[a]);
  const GraphId second = fused_body(matching.model(1)[b]);
  if ((first == GraphId::none) == (second == GraphId::none)) return true;
  return first != GraphId::none ? may_contain(matching.sides[0], first, matching.sides[1][b])
                                : may_contain(matching.sides[1], second, matching.sides[0][a]);
}

void follow_fused_bodies(Matching& matching, const GraphPair& graphs) {
  const auto has_fusions = [&](int side) {
    return std::ranges::any_of(matching.model(side)[graphs[side]].nodes, [&](NodeId id) {
      return fused_body(matching.model(side)[id]) != GraphId::none;
    });
  };
  const int fused = has_fusions(1) ? 1 : 0;
  const int plain = 1 - fused;
  if (matching.model(fused).graphs().size() == 1 || !has_fusions(fused) || has_fusions(plain))
    return;

  // For each origin and side, the nodes that are it or hold it.
  std::map<SharedOrigin, std::array<std::vector<NodeId>, 2>> holders;
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    for (const NodeId& id : model[graphs[side]].nodes) {
      const GraphId body = fused_body(model[id]);
      for (const NodeId part : body == GraphId::none ? std::span(&id, 1) : model[body].nodes) {
        if (const auto origin = origin_of(matching.sides[side], part))
          holders[*origin][side].push_back(id);
      }
    }
  }
  for (const auto& [origin, lists] : holders) {
    // XLA copies a cheap operator into several fusions. It goes with the first of them.
    const bool is_unique = lists[plain].size() == 1 && !lists[fused].empty();
    if (!is_unique && lists[0].size() != lists[1].size()) continue;
    for (std::size_t i = 0; i < lists[plain].size(); ++i) {
      const NodeId whole = lists[fused][i];
      if (fused_body(matching.model(fused)[whole]) == GraphId::none ||
          !matching.is_free(plain, lists[plain][i]))
        continue;
      if (matching.is_free(fused, whole))
        matching.join(matching.add_group(Evidence::order), fused, whole);
      const std::uint32_t group = matching.group_of(fused, whole);
      matching.join(group, plain, lists[plain][i]);
      if (is_unique) matching.groups[group].found_by = Evidence::origin;
    }
  }
}

}  // namespace irlens::matching
