// Merkle hashing of the dataflow graph: one pass in topological order, and one in reverse.
#include "match/content_hashes.h"

#include <algorithm>
#include <ranges>

#include "analysis/weights/tensor_bytes.h"
#include "base/arithmetic.h"
#include "model/dataflow.h"

namespace irlens::matching {
namespace {

Hash operator_of(const Side& side, NodeId id) {
  return calls_function(side.model[id]) ? 1 : side[id].op;
}

// Constants count through their users, since they may be nodes in one model and weights in the
// other.
bool is_counted(const Side& side, NodeId id) { return side.model[id].kind != Node::Kind::constant; }

Hash sum_of_operators(const Side& side) {
  Hash sum = 0;
  for (const NodeId id : node_ids(side.model))
    sum += is_counted(side, id) ? mix(0, operator_of(side, id)) : 0;
  return sum;
}

std::vector<Hash> hashes_of(const Side& side, bool reads_weights) {
  const Model& model = side.model;
  std::vector<Hash> sources(model.values().size());
  std::vector<Hash> uses(model.values().size());
  constexpr Hash kInputSeed = 1;
  constexpr Hash kOutputSeed = 2;
  for (const Graph& graph : model.graphs()) {
    for (Hash place = 0; const Port& port : graph.inputs)
      sources[row(port.value)] = mix(kInputSeed, ++place);
    for (Hash place = 0; const Port& port : graph.outputs)
      uses[row(port.value)] += mix(kOutputSeed, ++place);
  }
  for (const ValueId id : value_ids(model)) {
    const TensorId tensor = model[id].tensor;
    if (tensor == TensorId::none) continue;
    const bool is_read = reads_weights || is_setting_type(model[tensor].type);
    const Hash sample = is_read ? sample_hash(model, tensor) : 0;
    sources[row(id)] = sample != 0 || is_generated_name(model[id].name)
                           ? sample
                           : std::hash<std::string_view>()(model[id].name);
  }
  const auto for_each_place = [&](NodeId id, auto visit) {
    for (Hash place = 0; const Operand& operand : model[id].inputs) {
      if (!side[id].is_commutative) ++place;
      if (operand.value != ValueId::none) visit(operand.value, place);
    }
    for (const ValueId value : model[id].captures) visit(value, 0);
  };
  std::vector<Hash> hashes(model.nodes().size());
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : order) {
    if (!is_counted(side, id)) continue;
    Hash& hash = hashes[row(id)] = mix(operator_of(side, id), side[id].settings);
    for_each_place(id, [&](ValueId value, Hash place) { hash += mix(sources[row(value)], place); });
    for (Hash place = 0; const ValueId result : model[id].outputs) {
      ++place;
      if (result != ValueId::none) sources[row(result)] = mix(hash, place);
    }
  }
  for (const NodeId id : std::views::reverse(order)) {
    if (!is_counted(side, id)) continue;
    Hash& hash = hashes[row(id)];
    for (const ValueId result : model[id].outputs)
      hash = mix(hash, result == ValueId::none ? 0 : uses[row(result)]);
    for_each_place(id, [&](ValueId value, Hash place) { uses[row(value)] += mix(hash, place); });
  }
  return hashes;
}

}  // namespace

std::optional<ContentHashes> hashes_for_rematch(const Matching& matching, bool reads_weights) {
  if (sum_of_operators(matching.sides[0]) != sum_of_operators(matching.sides[1]))
    return std::nullopt;
  ContentHashes hashes{hashes_of(matching.sides[0], reads_weights),
                       hashes_of(matching.sides[1], reads_weights)};
  // Equal sums stand in for equal multisets of hashes.
  Hash surplus = 0;
  for (const Hash hash : hashes[0]) surplus += hash;
  for (const Hash hash : hashes[1]) surplus -= hash;
  if (surplus != 0) return std::nullopt;
  for (const NodeId id : node_ids(matching.model(0))) {
    const NodeId partner = matching.partner_of(0, id);
    if (hashes[0][row(id)] != (partner == NodeId::none ? 0 : hashes[1][row(partner)]))
      return hashes;
  }
  return std::nullopt;
}

}  // namespace irlens::matching
