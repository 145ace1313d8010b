// StableHLO, with MHLO, VHLO and CHLO. An operator without a row here means what HLO's does.

#include <algorithm>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/mlir.h"

namespace irlens::dialects {
namespace stablehlo_table {
namespace {

using enum OperatorKind;

Work dot_general(const Call& call) {
  const AttributeValue* axes = call.attribute("lhs_contracting_dimensions");
  if (axes == nullptr && (call.attribute("dot_dimension_numbers") != nullptr ||
                          call.attribute("properties") != nullptr))
    return no_formula(call);
  return contraction(call.output(), call.input(0),
                     axes == nullptr ? std::vector<std::int64_t>() : integers_of(*axes));
}

Work custom_call(const Call& call) {
  return is_target_without_products(call.text("call_target_name")) ? Work(Count(0))
                                                                   : hidden_work(call);
}

constexpr Row kRows[] = {
    {convolution, "convolution", 0, stablehlo_convolution},
    {convolution, "dynamic_conv", 0, no_formula},
    {matmul, "dot_general", 0, dot_general},
    {matmul, "dot", 0, rows_times_matrix<0>},
    {matmul, "einsum unary_einsum ragged_dot", 0, no_formula},
    {activation, "erfc erf_inv"},
    {reduction, "top_k"},
    {elementwise,
     "bessel_i1e conj digamma is_inf is_neg_inf is_pos_inf lgamma next_after polygamma square "
     "zeta"},
    {layout, "broadcast_in_dim dynamic_broadcast_in_dim optimization_barrier"},
    {indexing,
     "dynamic_gather=gather dynamic_pad=pad real_dynamic_slice=slice torch_index_select=gather"},
    {shape, "constant_like create_token dynamic_iota"},
    {conversion, "uniform_quantize=quantize uniform_dequantize=dequantize"},
    {control_flow, "case if composite", kRunsSubgraphs},
    {other, "custom_call", kMayHaveEffects, custom_call},
    {other, "cross-replica-sum", kMayHaveEffects},
};

// VHLO writes every attribute, and StableHLO leaves these out.
constexpr Default kDefaults[] = {
    {"feature_group_count", "1"},
    {"batch_group_count", "1"},
    {"window_strides", "1..."},
    {"lhs_dilation", "1..."},
    {"rhs_dilation", "1..."},
    {"base_dilations", "1..."},
    {"window_dilations", "1..."},
    {"padding", "0..."},
    {"window_reversal", "false..."},
    {"precision_config", "DEFAULT..."},
    {"lhs_batching_dimensions", "[]"},
    {"rhs_batching_dimensions", "[]"},
    {"lhs_contracting_dimensions", "[]"},
    {"rhs_contracting_dimensions", "[]"},
    {"operand_batching_dims", "[]"},
    {"start_indices_batching_dims", "[]"},
    {"input_batching_dims", "[]"},
    {"scatter_indices_batching_dims", "[]"},
    {"offset_dims", "[]"},
    {"collapsed_slice_dims", "[]"},
    {"update_window_dims", "[]"},
    {"inserted_window_dims", "[]"},
    {"indices_are_sorted", "false"},
    {"unique_indices", "false"},
    {"is_stable", "false"},
    {"has_side_effect", "false"},
    {"compare_type", "NOTYPE"},
    {"result_accuracy", "DEFAULT"},
    {"accumulation_type", "none"},
    {"allow_imprecise_accumulation", "none"},
    {"lhs_component_count", "none"},
    {"rhs_component_count", "none"},
    {"lhs_precision_type", "none"},
    {"rhs_precision_type", "none"},
    {"num_primitive_operations", "none"},
};

Flags flags(const Call& call) {
  if (call.op.name == "compare")
    return has_word("EQ NE", call.text("comparison_direction")) ? kCommutes : 0;
  return call.integer("has_side_effect", 0) != 0 ? kHasEffects : call.op.flags;
}

}  // namespace
}  // namespace stablehlo_table

constinit const Dialect kStablehlo{.prefix = "stablehlo.",
                                   .rows = stablehlo_table::kRows,
                                   .defaults = stablehlo_table::kDefaults,
                                   .structural = "broadcast_sizes callee limit_indices strides",
                                   .flags = stablehlo_table::flags};

std::string_view stablehlo_name(std::string_view op) {
  const std::string_view dialect = take_until(op, ".");
  if (dialect == "vhlo") return op.substr(0, op.rfind("_v"));
  if (dialect == "chlo" && op.starts_with("broadcast_")) return op.substr(op.find('_') + 1);
  return dialect == "stablehlo" || dialect == "mhlo" || dialect == "chlo" ? op : std::string_view();
}

std::optional<Operator> find_stablehlo_operator(std::string_view name) {
  if (auto own = find_in(kStablehlo, name)) return own;
  std::string dashed(name);
  std::ranges::replace(dashed, '_', '-');
  std::optional<Operator> shared = find_in(kHlo, dashed);
  if (shared) shared->dialect = &kStablehlo;
  return shared;
}

}  // namespace irlens::dialects
