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
  const bool is_setting = is_at_hand(model, id) && is_setting_type(model[id].type);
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

// Only a hint for pairing, so the name may stand in where no dialect gives one.
Features features_of_operator(const Operators& operators, const Node& node) {
  // Compilers put in reshapes freely, so a flatten is no likely partner for just any of them.
  const bool moves_data = operators.likely_kind(node) == OperatorKind::layout;
  std::string family(moves_data ? "" : operators.canonical(node));
  const bool has_job = !family.empty();
  if (!has_job) family = lowercase(bare_op(node.op));
  if (family.ends_with("_copy")) family.resize(family.size() - 5);
  if (!has_job && node.op.starts_with("XNN")) family.erase(0, 3);
  std::erase(family, '_');
  return {hash_of(operator_key(qualified_op(node))), hash_of(family), operators.likely_kind(node),
          false, may_be_fusion(operators, node)};
}

void describe_node(const Side& side, const Node& node, Features& features) {
  checkpoint();
  const Model& model = side.model;
  features.is_commutative = side.operators.commutes(node);
  features.settings = hash_of(model, node.attributes);
  for (Hash place = 0; const Operand& operand : node.inputs) {
    const TensorId tensor = side.tensor_behind(operand.value);
    if (!features.is_commutative) ++place;
    features.settings += mix(tensor == TensorId::none ? 0 : hash_of(model, tensor), place);
    if (tensor != TensorId::none && model[operand.value].kind == Value::Kind::weight &&
        features.numbered_weight == 0)
      features.numbered_weight = hash_of(model[operand.value].name);
  }
  for (const ValueId result : node.outputs) {
    if (result != ValueId::none && model[result].type.known())
      features.types = mix(features.types, hash_of(model[result].type));
  }
  if (!node.outputs.empty() && node.outputs[0] != ValueId::none)
    features.size = model[node.outputs[0]].type.element_count().value_or(0);
  if (const std::vector<std::string> names = weight_names(side, node); !names.empty())
    features.weight = hash_of(names[0]);
  if (node.scope != ScopeId::none && node.scope != ScopeId::root) {
    const Frame* frame = source_frame(model, node);
    features.place =
        mix(hash_of(model[node.scope].path), frame == nullptr ? 0 : hash_of(frame->code));
  }
}

// One step further in each direction. Given its own result in dependency order, it goes all the
// way.
class Neighbourhoods {
 public:
  explicit Neighbourhoods(const Side& side)
      : side_(side), model_(side.model), output_marks_(model_.nodes().size()) {
    for (const Graph& graph : model_.graphs()) {
      for (const Port& port : graph.outputs) {
        if (model_[port.value].producer != NodeId::none)
          output_marks_[row(model_[port.value].producer)] = 1;
      }
    }
  }

  Hash above(NodeId id, const std::vector<Hash>& previous) const {
    Hash hash = 0;
    Hash place = 0;
    for_each_input(model_[id], [&](ValueId input) {
      const Value& value = model_[input];
      if (!side_[id].is_commutative) ++place;
      hash += mix(value.producer == NodeId::none ? row(value.kind) : previous[row(value.producer)],
                  place);
    });
    return mix(hash, side_[id].op);
  }

  // Each node adds itself to its producers, by the place where it reads them.
  void pass_up(NodeId id, Hash own, std::vector<Hash>& sums) const {
    Hash place = 0;
    for_each_input(model_[id], [&](ValueId input) {
      if (!side_[id].is_commutative) ++place;
      if (model_[input].producer != NodeId::none)
        sums[row(model_[input].producer)] += mix(own, place);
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
  const Neighbourhoods step(side);
  std::vector<Hash> above(model.nodes().size());
  for (const NodeId id : node_ids(model)) above[row(id)] = side[id].op;
  std::vector<Hash> below = above;
  for (unsigned steps = 1; steps <= 4; ++steps) {
    std::vector<Hash> further(above.size());
    std::vector<Hash> sums = step.output_marks();
    for (const NodeId id : node_ids(model)) {
      further[row(id)] = step.above(id, above);
      step.pass_up(id, below[row(id)], sums);
    }
    above = std::move(further);
    for (const NodeId id : node_ids(model)) {
      side.features[row(id)].above[std::bit_width(steps - 1)] = above[row(id)];
      side.features[row(id)].below[std::bit_width(steps - 1)] = below[row(id)] =
          mix(side[id].op, sums[row(id)]);
    }
  }
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : order)
    side.features[row(id)].above.back() = above[row(id)] =
        mix(step.above(id, above), side[id].settings);
  std::vector<Hash> sums = step.output_marks();
  for (const NodeId id : std::views::reverse(order))
    step.pass_up(
        id,
        side.features[row(id)].below.back() = mix(side[id].op + side[id].settings, sums[row(id)]),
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

bool is_setting_type(const Type& type) {
  constexpr std::uint64_t kMostFactors = 4;
  if (type.kind != Type::Kind::tensor || !type.element_count()) return false;
  const bool is_index = type.element == ElementType::int64 || type.element == ElementType::int32;
  return type.element_count() <= kMostFactors ||
         (is_index && type.byte_size() <= kSmallTensorBytes);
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
