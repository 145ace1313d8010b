#include "dialects/format_traits.h"

#include <array>
#include <string_view>

namespace irlens {
namespace {

using Entries = FormatTraits::Entries;
using UserMetadata = FormatTraits::UserMetadata;
using Weights = FormatTraits::Weights;

struct FormatRow {
  std::array<std::string_view, 3> names;  // As readers put them in `ModelInfo::format`.
  FormatTraits traits;
};

constexpr FormatRow kFormatRows[] = {
    {{"onnx"},
     {.operators = OperatorSet::onnx,
      .user_metadata = UserMetadata::only,
      .runs_in_file_order = true,
      .is_pure_dataflow = true,
      .binds_ports_by_name = true,
      .weight_names_are_stable = true,
      .forbids_shadowing = true,
      .symbols_are_plain_names = true,
      .has_canonical_type_spelling = true,
      .supports_shape_inference = true,
      .attributes_hold_subgraphs = true,
      .attributes_hold_weights = true}},
    {{"tflite"},
     {.operators = OperatorSet::tflite,
      .user_metadata = UserMetadata::unsupported,
      .runs_in_file_order = true,
      .keeps_state_in_resources = true,
      .custom_operators_are_pure = true,
      .has_canonical_type_spelling = true}},
    {{"hlo"},
     {.operators = OperatorSet::hlo,
      .weights = Weights::unmarked,
      .user_metadata = UserMetadata::on_nodes,
      .is_pure_dataflow = true,
      .has_canonical_type_spelling = true}},
    {{"pte", "bpte"},
     {.operators = OperatorSet::torch,
      .user_metadata = UserMetadata::unsupported,
      .control_flow_is_jumps = true,
      .values_are_numbered = true,
      .has_canonical_type_spelling = true,
      .supports_delegates = true,
      .plans_memory = true,
      .accepts_etrecord = true}},
    {{"mlir"},
     {.operators = OperatorSet::mlir,
      .weights = Weights::may_be_inputs,
      .user_metadata = UserMetadata::on_nodes,
      .values_are_numbered = true,
      .operand_names_are_labels = true,
      .has_canonical_type_spelling = true,
      .constants_are_weights = true,
      .functions_have_settings = true,
      .has_undecoded_properties = true}},
    {{"ptd"}, {.holds_only_weights = true, .supports_delegates = true}},
    {{"etrecord"},
     {.operators = OperatorSet::torch,
      .entries = Entries::stages,
      .runs_in_file_order = true,
      .records_strides_and_devices = true,
      .supports_delegates = true}},
    {{"executorch-edge", "executorch-program"},
     {.operators = OperatorSet::torch, .runs_in_file_order = true, .supports_delegates = true}},
    {{"pt2"},
     {.operators = OperatorSet::torch,
      .runs_in_file_order = true,
      .records_strides_and_devices = true}},
    {{"exported-program"}, {.operators = OperatorSet::torch, .runs_in_file_order = true}},
    {{"fx"},
     {.operators = OperatorSet::torch,
      .weights = Weights::may_be_inputs,
      .runs_in_file_order = true,
      .may_call_python = true}},
    {{"fx-code", "fx-graph"},
     {.operators = OperatorSet::torch,
      .weights = Weights::unmarked,
      .may_call_python = true,
      .modules_have_only_names = true}},
    {{"torchscript"},
     {.operators = OperatorSet::torch,
      .weights = Weights::unmarked,
      .user_metadata = UserMetadata::unsupported,
      .runs_in_file_order = true}},
    {{"lazy-ir"},
     {.operators = OperatorSet::torch,
      .weights = Weights::unmarked,
      .user_metadata = UserMetadata::unsupported,
      .is_pure_dataflow = true}},
    {{"tosa", "tosa-json"},
     {.operators = OperatorSet::tosa,
      .user_metadata = UserMetadata::unsupported,
      .custom_operators_are_pure = true}},
    {{"tensorrt-json", "tensorrt-oneline", "tensorrt-engine"},
     {.operators = OperatorSet::tensorrt_engine,
      .entries = Entries::profiles,
      .is_pure_dataflow = true,
      .binds_ports_by_name = true,
      .nodes_keep_source_names = true,
      .shapes_need_detailed_profiling = true,
      .layers_hide_weights = true}},
    {{"tensorrt-network"},
     {.operators = OperatorSet::tensorrt_network,
      .entries = Entries::profiles,
      .is_pure_dataflow = true,
      .binds_ports_by_name = true,
      .nodes_keep_source_names = true,
      .shapes_need_detailed_profiling = true,
      .layers_hide_weights = true}},
    {{"cutlass-evt"},
     {.operators = OperatorSet::cutlass,
      .weights = Weights::may_be_inputs,
      .user_metadata = UserMetadata::unsupported,
      .is_pure_dataflow = true,
      .is_expression_tree = true}},
};

constexpr FormatTraits kDefaultTraits;

}  // namespace

const FormatTraits& traits_of(const Model& model) {
  const std::string_view format = model.info().format;
  for (const FormatRow& row : kFormatRows) {
    for (const std::string_view name : row.names) {
      if (name.empty()) break;
      if (name == format) return row.traits;
    }
  }
  return kDefaultTraits;
}

}  // namespace irlens
