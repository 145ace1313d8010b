#include "match/lowering/signs.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/arithmetic.h"
#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "dialects/subgraph_calls.h"

namespace irlens::matching {
namespace {

// What a compiler changes in a graph, and a person seldom does.
struct Census {
  Census(const Side& side, GraphId graph) {
    for (const NodeId id : side.model[graph].nodes) {
      const Node& node = side.model[id];
      if (!side.is_constant(id)) operators.insert(side[id].op);
      if (side[id].kind == OperatorKind::conversion &&
          (side.operators.canonical(node).ends_with("quantize") ||
           node.op.ends_with("QuantizeLinear")))
        ++conversions;
      if (node.subgraphs.empty() || control_of(side.model, node) != Control::call) continue;
      ++calls;
      if (node.kind == Node::Kind::delegate_call) ++delegates;
      if (node.kind == Node::Kind::delegate_call || fused_body(node) != GraphId::none)
        sizes.insert(side.model[node.subgraphs[0].graph].nodes.size());
    }
  }

  std::size_t count_missing_in(const Census& other) const {
    return static_cast<std::size_t>(
        std::ranges::count_if(operators, [&](Hash op) { return !other.operators.contains(op); }));
  }

  std::set<Hash> operators;
  std::size_t conversions = 0;
  std::size_t calls = 0;
  std::size_t delegates = 0;
  std::multiset<std::size_t> sizes;  // Of payloads and fusions.
};

// Whether a free node computes the same as another node, as before an elimination of common
// subexpressions.
bool has_free_twin(const Matching& matching, GraphId graph) {
  const Side& side = matching.sides[0];
  std::map<Hash, bool> is_free;
  for (const NodeId id : side.model[graph].nodes) {
    const Node& node = side.model[id];
    if (node.inputs.empty() || side.is_constant(id)) continue;
    Hash hash = mix(mix(side[id].op, side[id].settings), side[id].types);
    for (const Operand& operand : node.inputs) {
      const TensorId tensor = side.tensor_behind(operand.value);
      if (tensor == TensorId::none || !is_setting_type(side.model[tensor].type))
        hash = mix(hash, row(operand.value));
    }
    const auto [known, is_new] = is_free.try_emplace(hash, matching.is_free(0, id));
    if (!is_new && known->second != matching.is_free(0, id)) return true;
  }
  return false;
}

}  // namespace

Signs signs_of_lowering(const Matching& matching, const GraphPair& graphs,
                        std::uint32_t first_group) {
  std::array<std::size_t, 2> free{};
  std::size_t new_work = 0;
  for (const int side : {0, 1}) {
    for (const NodeId id : matching.model(side)[graphs[side]].nodes) {
      if (!matching.is_free(side, id) || matching.sides[side].is_constant(id)) continue;
      ++free[side];
      if (side == 1 && matching.sides[1][id].kind != OperatorKind::layout) ++new_work;
    }
  }
  std::size_t fusions = 0;
  std::size_t recorded = 0;
  bool has_replacement = false;
  bool has_new_size = false;
  for (const Group& group : std::span(matching.groups).subspan(first_group)) {
    const Features& a = matching.sides[0][group.nodes[0][0]];
    const Features& b = matching.sides[1][group.nodes[1][0]];
    if (!group.is_one_to_one()) ++fusions;
    if (group.found_by == Evidence::debug_handle || group.found_by == Evidence::origin) ++recorded;
    has_replacement = has_replacement || a.op != b.op;
    has_new_size = has_new_size || a.element_count != b.element_count;
  }
  if (free[0] + free[1] + fusions == 0 && !has_replacement) return Signs::none;
  if (!have_same_format(matching.model(0), matching.model(1)))
    return 2 * recorded <= matching.groups.size() - first_group ? Signs::strong : Signs::none;
  const Census before(matching.sides[0], graphs[0]);
  const Census after(matching.sides[1], graphs[1]);
  if (before.conversions != after.conversions || before.sizes != after.sizes ||
      (matching.lowerings == Lowerings::if_different && has_new_size))
    return Signs::strong;
  if (before.delegates > 0) return Signs::strong;
  // One format may hold several sets of operators, as FX holds Python's and ATen's.
  const std::size_t gone = before.count_missing_in(after);
  const std::size_t come = after.count_missing_in(before);
  if (gone >= 2 && come > gone && 2 * gone > before.operators.size() &&
      2 * come > after.operators.size())
    return Signs::strong;
  const bool has_merged = new_work == 0 && free[0] > 0 && has_free_twin(matching, graphs[0]);
  // Only names can prove that a match of fusions by their neighbours is right.
  if (fusions > 2 * new_work + 1 &&
      (matching.regions_of[0].empty() || count_unexplained(matching, graphs[0]) > 0))
    return Signs::strong;
  return fusions > new_work || has_merged || before.calls != after.calls ||
                 (gone >= 2 && new_work > free[0] + 2)
             ? Signs::weak
             : Signs::none;
}

std::size_t count_unexplained(const Matching& matching, GraphId graph) {
  return static_cast<std::size_t>(
      std::ranges::count_if(matching.nodes_in(0, graph), [&](NodeId id) {
        if (matching.sides[0].is_constant(id) || matching.lowering.folded.contains(id))
          return false;
        if (matching.is_free(0, id)) return true;
        const Group& group = matching.groups[matching.group_of(0, id)];
        return group.is_guess || (group.found_by == Evidence::position && group.is_one_to_one());
      }));
}

}  // namespace irlens::matching
