// The neighbourhood hashes are Weisfeiler-Lehman labels, computed apart for producers and for
// users: each round hashes a node's operator together with its neighbours' hashes from the round
// before.
#include "match/features.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <unordered_map>

#include "base/arithmetic.h"
#include "base/overloaded.h"
#include "base/progress.h"
#include "base/strings.h"
#include "dialects/fusions.h"
#include "dialects/operator_names.h"
#include "model/dataflow.h"
#include "model/names.h"
#include "model/source_lines.h"
#include "model/storage.h"

namespace irlens::matching {
namespace {

Hash hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

Hash hash_of(const Type& type) {
  Hash hash = row(type.element);
  for (const Dim& dim : type.dims) hash = mix(hash, dim.is_static() ? dim.size : -1);
  return hash;
}

Hash hash_of(const Model& model, TensorId id) {
  const bool is_setting = is_in_memory(model, id) && is_setting_type(model[id].type);
  return mix(hash_of(model[id].type), is_setting ? hash_of(Storage::data(model, id).resident) : 0);
}

// The order of attributes means nothing, so their hashes are added.
Hash hash_of(const Model& model, Attributes attributes);

Hash hash_of(const Model& model, const AttributeValue& value) {
  return std::visit(Overloaded{
                        [](bool flag) -> Hash { return flag ? 1 : 0; },
                        [](std::int64_t number) -> Hash { return number; },
                        [](float number) -> Hash { return std::bit_cast<std::uint32_t>(number); },
                        [](double number) { return std::bit_cast<Hash>(number); },
                        [](std::string_view text) { return hash_of(text); },
                        [](Verbatim text) { return hash_of(text.text); },
                        [&](TensorId id) { return hash_of(model, id); },
                        [&](Map map) { return hash_of(model, map.entries); },
                        [&](List list) {
                          Hash hash = 0;
                          for (const AttributeValue& item : list.items)
                            hash = mix(hash, hash_of(model, item));
                          return hash;
                        },
                        [](auto) -> Hash { return 0; },
                    },
                    static_cast<const AttributeValue::variant&>(value));
}

Hash hash_of(const Model& model, Attributes attributes) {
  Hash hash = 0;
  for (const Attribute& entry : attributes)
    hash += mix(hash_of(entry.name), hash_of(model, entry.value));
  return hash;
}

// The family is only a hint for pairing, so the operator's own name is used where no dialect gives
// a canonical one, without ATen's suffix `_copy` and XNNPACK's prefix `XNN`.
Features features_of_operator(const Operators& operators, const Node& node) {
  // Compilers insert reshapes freely, so a flatten should not be in the family of every reshape.
  const bool moves_data = operators.likely_kind(node) == OperatorKind::layout;
  std::string family(moves_data ? "" : operators.canonical(node));
  const bool has_canonical_name = !family.empty();
  if (!has_canonical_name) family = lowercase(bare_op(node.op));
  if (family.ends_with("_copy")) family.resize(family.rfind("_copy"));
  if (!has_canonical_name && node.op.starts_with("XNN"))
    family.erase(0, std::string_view("XNN").size());
  std::erase(family, '_');
  return {hash_of(operator_key(qualified_op(node))), hash_of(family), operators.likely_kind(node),
          false, may_be_fusion(operators, node)};
}

void describe_node(const Side& side, const Node& node, Features& features) {
  checkpoint();
  const Model& model = side.model;
  features.is_commutative = side.operators.commutes(node);
  features.settings = hash_of(model, node.attributes);
  for (Hash position = 0; const Operand& operand : node.inputs) {
    const TensorId tensor = side.tensor_behind(operand.value);
    if (!features.is_commutative) ++position;
    features.settings += mix(tensor == TensorId::none ? 0 : hash_of(model, tensor), position);
    if (tensor != TensorId::none && model[operand.value].kind == Value::Kind::weight &&
        features.raw_weight_name == 0)
      features.raw_weight_name = hash_of(model[operand.value].name);
  }
  for (const ValueId result : node.outputs) {
    if (result != ValueId::none && stated_type(model, result).known())
      features.types = mix(features.types, hash_of(stated_type(model, result)));
  }
  if (!node.outputs.empty() && node.outputs[0] != ValueId::none)
    features.element_count = stated_type(model, node.outputs[0]).element_count().value_or(0);
  if (const std::vector<std::string> names = weight_names(side, node); !names.empty())
    features.weight_name = hash_of(names[0]);
  if (node.scope != ScopeId::none && node.scope != ScopeId::root) {
    const Frame* frame = source_frame(model, node);
    features.source_location =
        mix(hash_of(model[node.scope].path), frame == nullptr ? 0 : hash_of(frame->code));
  }
}

// One round of hashing. Applied in place in topological order, one round covers the whole graph.
class HashStep {
 public:
  explicit HashStep(const Side& side)
      : side_(side), model_(side.model), output_marks_(model_.nodes().size()) {
    for (const Graph& graph : model_.graphs()) {
      for (const Port& port : graph.outputs) {
        if (model_[port.value].producer != NodeId::none)
          output_marks_[row(model_[port.value].producer)] = 1;
      }
    }
  }

  Hash upstream(NodeId id, const std::vector<Hash>& previous) const {
    Hash hash = 0;
    Hash position = 0;
    for_each_input(model_[id], [&](ValueId input) {
      const Value& value = model_[input];
      if (!side_[id].is_commutative) ++position;
      hash += mix(value.producer == NodeId::none ? row(value.kind) : previous[row(value.producer)],
                  position);
    });
    return mix(hash, side_[id].op);
  }

  // Adds a node's hash to the sums of its producers, mixed with the operand position.
  void add_to_producers(NodeId id, Hash own, std::vector<Hash>& sums) const {
    Hash position = 0;
    for_each_input(model_[id], [&](ValueId input) {
      if (!side_[id].is_commutative) ++position;
      if (model_[input].producer != NodeId::none)
        sums[row(model_[input].producer)] += mix(own, position);
    });
  }
  const std::vector<Hash>& output_marks() const { return output_marks_; }

 private:
  const Side& side_;
  const Model& model_;
  std::vector<Hash> output_marks_;
};

void add_neighbourhoods(Side& side) {
  const Model& model = side.model;
  const HashStep step(side);
  std::vector<Hash> upstream(model.nodes().size());
  for (const NodeId id : node_ids(model)) upstream[row(id)] = side[id].op;
  std::vector<Hash> downstream = upstream;
  for (unsigned steps = 1; steps <= 4; ++steps) {
    const std::size_t reach = steps == 1 ? kOneStep : steps == 2 ? kTwoSteps : kFourSteps;
    std::vector<Hash> further(upstream.size());
    std::vector<Hash> sums = step.output_marks();
    for (const NodeId id : node_ids(model)) {
      further[row(id)] = step.upstream(id, upstream);
      step.add_to_producers(id, downstream[row(id)], sums);
    }
    upstream = std::move(further);
    for (const NodeId id : node_ids(model)) {
      side.features[row(id)].upstream[reach] = upstream[row(id)];
      side.features[row(id)].downstream[reach] = downstream[row(id)] =
          mix(side[id].op, sums[row(id)]);
    }
  }
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : order)
    side.features[row(id)].upstream[kAllSteps] = upstream[row(id)] =
        mix(step.upstream(id, upstream), side[id].settings);
  std::vector<Hash> sums = step.output_marks();
  for (const NodeId id : std::views::reverse(order))
    step.add_to_producers(id,
                          side.features[row(id)].downstream[kAllSteps] =
                              mix(side[id].op + side[id].settings, sums[row(id)]),
                          sums);
}

}  // namespace

Side::Side(const Model& compared)
    : model(compared), operators(compared), constants(constant_sources(compared)) {
  std::unordered_map<Hash, Features> by_operator;
  features.reserve(model.nodes().size());
  for (const Node& node : model.nodes()) {
    const auto [known, is_new] =
        by_operator.try_emplace(mix(hash_of(node.op), hash_of(node.domain)));
    if (is_new) known->second = features_of_operator(operators, node);
    describe_node(*this, node, features.emplace_back(known->second));
  }
  add_neighbourhoods(*this);
}

TensorId Side::tensor_behind(ValueId id) const {
  return id == ValueId::none || constants[row(id)] == ValueId::none
             ? TensorId::none
             : model[constants[row(id)]].tensor;
}

Hash hash_of_tensor(const Model& model, TensorId id) { return hash_of(model, id); }

Hash hash_of_attributes(const Model& model, const Node& node) {
  return hash_of(model, node.attributes);
}

bool is_setting_type(const Type& type) {
  constexpr std::uint64_t kMaxFactors = 4;
  if (type.kind != Type::Kind::tensor || !type.element_count()) return false;
  const bool is_index = type.element == ElementType::int64 || type.element == ElementType::int32;
  return type.element_count() <= kMaxFactors || (is_index && type.byte_size() <= kSmallTensorBytes);
}

bool calls_function(const Node& node) {
  return node.subgraphs.size() == 1 && node.subgraphs[0].name == "function";
}

bool is_generated_name(std::string_view name) {
  return name.empty() || (name.back() >= '0' && name.back() <= '9');
}

// `layer1.0.conv.weight` is `p_layer1_0_conv_weight` in a graph of torch.export.
std::vector<std::string> weight_names(const Side& side, const Node& node) {
  std::vector<std::string> names;
  for (const Operand& operand : node.inputs) {
    const TensorId tensor = side.tensor_behind(operand.value);
    if (tensor == TensorId::none || is_scalar_or_shape(side.model[tensor].type)) continue;
    std::string_view name = side.model[operand.value].name;
    if (is_generated_name(name) || name == operand.name) continue;
    if (name.starts_with("p_") || name.starts_with("b_") || name.starts_with("c_"))
      name.remove_prefix(2);
    std::string& plain = names.emplace_back(lowercase(name));
    std::ranges::replace(plain, '.', '_');
  }
  return names;
}

}  // namespace irlens::matching
