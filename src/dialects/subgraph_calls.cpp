#include "dialects/subgraph_calls.h"

#include <algorithm>

#include "dialects/format_traits.h"
#include "dialects/mlir.h"
#include "model/metadata_keys.h"

namespace irlens {
namespace {

constexpr std::pair<std::string_view, Control> kControls[] = {
    // ONNX
    {"If", Control::branch},
    {"Loop", Control::for_loop},
    {"Scan", Control::scan},
    // HLO
    {"async-done", Control::mention},
    {"async-start", Control::call},
    {"async-update", Control::mention},
    {"call", Control::call},
    {"call-start", Control::call},
    {"conditional", Control::branch},
    {"fusion", Control::call},
    {"fusion-start", Control::call},
    {"while", Control::while_loop},
    // TFLite
    {"CALL", Control::call},
    {"CALL_ONCE", Control::call},
    {"IF", Control::branch},
    {"STABLEHLO_CASE", Control::branch},
    {"STABLEHLO_COMPOSITE", Control::call},
    {"STABLEHLO_WHILE", Control::while_loop},
    {"WHILE", Control::while_loop},
    // TOSA
    {"COND_IF", Control::branch},
    {"WHILE_LOOP", Control::while_loop},
    // PyTorch
    {"higher_order.cond", Control::branch},
    {"higher_order.hints_wrapper", Control::call},
    {"higher_order.invoke_quant", Control::call},
    {"higher_order.invoke_subgraph", Control::call},
    {"higher_order.map_impl", Control::scan},
    {"higher_order.scan", Control::scan},
    {"higher_order.strict_mode", Control::call},
    {"higher_order.tag_activation_checkpoint", Control::call},
    {"higher_order.while_loop", Control::while_loop},
    {"higher_order.wrap", Control::call},
    {"higher_order.wrap_activation_checkpoint", Control::call},
    {"higher_order.wrap_with_autocast", Control::call},
    {"higher_order.wrap_with_set_grad_enabled", Control::call},
    // TorchScript
    {"prim::CudaFusionGroup", Control::call},
    {"prim::DifferentiableGraph", Control::call},
    {"prim::FallbackGraph", Control::call},
    {"prim::FusionGroup", Control::call},
    {"prim::If", Control::branch},
    {"prim::Loop", Control::for_loop},
    {"prim::TensorExprGroup", Control::call},
    {"prim::fork", Control::call},
    // CUTLASS
    {"dag", Control::call},
};

}  // namespace

bool calls_module(const Node& node) {
  const Map* call = find<Map>(node.metadata, keys::kCall);
  const auto* kind =
      call == nullptr ? nullptr : find<std::string_view>(call->entries, keys::kCallKind);
  return kind != nullptr && *kind == "call_module";
}

Control control_of(const Model& model, const Node& node) {
  if (node.kind == Node::Kind::delegate_call) return Control::call;
  if (node.is_implied && node.op == "loop") return Control::until_loop;
  const auto* known = std::ranges::find(kControls, node.op, [](const auto& c) { return c.first; });
  if (known != std::end(kControls) && node.domain.empty()) return known->second;
  if (const auto control = traits_of(model).operators == OperatorSet::mlir
                               ? dialects::mlir_control(node.op)
                               : std::nullopt)
    return *control;
  if (node.subgraphs.empty()) return Control::unknown;
  const auto all_are = [&](Graph::Role role) {
    return std::ranges::all_of(node.subgraphs,
                               [&](const Subgraph& s) { return model[s.graph].role == role; });
  };
  if (all_are(Graph::Role::branch)) return Control::branch;
  const bool is_function =
      all_are(Graph::Role::function) &&
      find<bool>(model[node.subgraphs[0].graph].metadata, keys::kSharedBody) == nullptr;
  return is_function || calls_module(node) ? Control::call : Control::unknown;
}

bool lacks_subgraphs(const Model& model, const Node& node) {
  const Control control = control_of(model, node);
  const bool is_switch = traits_of(model).operators == OperatorSet::mlir ||
                         node.op == "conditional" || node.op == "STABLEHLO_CASE";
  return node.subgraphs.size() == 1 &&
         (control == Control::while_loop || (control == Control::branch && !is_switch));
}

bool ends_flat_control(const Node& node) {
  return node.op == "LOOP_OUTPUT" || node.op == "CONDITIONAL_OUTPUT";
}

std::vector<ValueId> passed_operands(const Model& model, const Node& node, std::size_t which) {
  const Subgraph& called = node.subgraphs[which];
  const std::size_t inputs = model[called.graph].inputs.size();
  const Control control = control_of(model, node);
  // What a delegate absorbed has its inputs in an order of its own.
  if (control == Control::unknown || called.name == keys::kAbsorbed) return {};
  std::span<const Operand> operands = node.inputs;
  if (node.op == "conditional") {
    if (called.name == "true_computation") which = 0;
    if (called.name == "false_computation") which = 1;
    if (inputs != 1 || which + 1 >= operands.size()) return {};
    return {operands[which + 1].value};
  }
  while (!operands.empty() && operands.back().name == "control")
    operands = operands.first(operands.size() - 1);
  // A call may leave out its last operands. Predicates and limits come first.
  if (operands.size() < inputs && control != Control::call) return {};
  std::vector<ValueId> passed(std::min(inputs, operands.size()));
  std::ranges::transform(operands.last(passed.size()), passed.begin(), &Operand::value);
  if (control == Control::for_loop && !passed.empty()) passed[0] = ValueId::none;
  return passed;
}

}  // namespace irlens
