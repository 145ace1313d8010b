#include "share/structure.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "base/strings.h"
#include "dialects/structural_attributes.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"

namespace irlens::share {
namespace {

constexpr std::string_view kStructuralMetadata =
    "allow_spmd_sharding_propagation_to_output allow_spmd_sharding_propagation_to_parameters "
    "arena arenas bindings cc custom debug_handle delegation_tag description disabled engine "
    "entry_computation_layout failure_site file_parts format frames from_node fx_call in_spec "
    "initial_shape input_output_alias instruction is_scheduled kernels lazy_shape "
    "min_runtime_version model_version module namespace nn_module_stack offset op_name op_type "
    "opsets options_of original_aten out_spec outputs_inferred overwritten payload_offset per "
    "profiles role seq_nr shared_body signature_inputs signature_outputs strongly_typed symbols "
    "cycles profiled_run provider errors "
    "time_ms torch_fn vela_version version written_to";

using Names = std::unordered_set<std::string_view>;

Names names_in(std::string_view list) {
  Names names;
  while (!list.empty()) names.insert(take_until(list, " "));
  return names;
}

// A file need not state the types of what shape arithmetic gives.
bool may_hold_integers(const Type& type) {
  return holds_integers(type) || type.element == ElementType::unknown;
}

bool is_structural_operand(const Model& model, const Operators& operators, const Node& node,
                           std::size_t position) {
  const Operand& operand = node.inputs[position];
  const Type& type = model[operand.value].type;
  if (operand.name == "index" || operand.name == "indices") return type.element_count() == 1;
  // As an operand, `kernel` is a weight.
  if (!operand.name.empty())
    return is_structural_attribute(operand.name) && operand.name != "kernel";
  // Not all readers name operands. After their first operand, these operators take only sizes or
  // axes, except for the value to pad with.
  const OperatorKind kind = operators.kind(node);
  const std::string_view canonical = operators.canonical(node);
  return position > 0 && (kind == OperatorKind::layout || kind == OperatorKind::reduction ||
                          canonical == "slice" || (canonical == "pad" && type.element_count() > 1));
}

}  // namespace

bool is_structural_metadata(std::string_view name) {
  static const Names kNames = names_in(kStructuralMetadata);
  return kNames.contains(name);
}

bool holds_integers(const Type& type) {
  return type.element == ElementType::int64 || type.element == ElementType::int32 ||
         type.element == ElementType::boolean;
}

std::vector<bool> structural_values(const Model& model, const Operators& operators) {
  enum class Use : std::uint8_t { none, structural, data };
  std::vector<Use> uses(model.values().size(), Use::none);
  for (const Graph& graph : model.graphs()) {
    for (const Port& port : graph.outputs) uses[row(port.value)] = Use::data;
  }
  // Producers share one `1` or `0` among all that need it, and such a number was not trained.
  std::vector<bool> is_shared_number(uses.size());
  const auto is_structural = [&](ValueId id) {
    return id != ValueId::none && (uses[row(id)] == Use::structural || is_shared_number[row(id)]) &&
           may_hold_integers(model[id].type);
  };
  const std::vector<NodeId> order = dependency_order(model);
  for (const NodeId id : std::views::reverse(order)) {
    const Node& node = model[id];
    const bool makes_structural_values =
        !node.outputs.empty() && std::ranges::all_of(node.outputs, is_structural);
    for (std::size_t position = 0; position < node.inputs.size(); ++position) {
      const ValueId value = node.inputs[position].value;
      if (value == ValueId::none) continue;
      const bool is_structural_use =
          may_hold_integers(model[value].type) &&
          (makes_structural_values || is_structural_operand(model, operators, node, position));
      uses[row(value)] =
          std::max(uses[row(value)], is_structural_use ? Use::structural : Use::data);
      if (is_structural_use && model[value].tensor != TensorId::none &&
          model[value].type.element_count() == 1)
        is_shared_number[row(value)] = true;
    }
  }
  std::vector<bool> structural(uses.size());
  for (const ValueId id : value_ids(model)) {
    const Value& value = model[id];
    structural[row(id)] =
        is_structural(id) && find<Map>(value.metadata, keys::kQuantization) == nullptr &&
        holds_integers(value.tensor == TensorId::none ? value.type : model[value.tensor].type);
  }
  return structural;
}

}  // namespace irlens::share
