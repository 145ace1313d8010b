#include "dialects/call.h"
#include "dialects/dialects.h"

namespace irlens::dialects {
namespace cutlass_table {
namespace {

using enum OperatorKind;

// An epilogue starts from the product, which is no part of its graph.
constexpr Row kRows[] = {
    {shape, "accumulator load"},
    {elementwise, "compute"},
    {layout, "layout"},
    {other, "store", kHasEffects},
    {control_flow, "dag", kRunsSubgraphs},
};

Flags flags(const Call& call) {
  const bool commutes =
      call.op.name == "compute" && has_word("Maximum Minimum Multiplies Plus", call.text("fn"));
  return commutes ? kCommutes : call.op.flags;
}

constexpr std::string_view kStructural =
    "element_compute element_output element_store fn gmem_reduce_fn impl reg_reduce_fn "
    "store_shape store_stride";

}  // namespace
}  // namespace cutlass_table

constinit const Dialect kCutlass{.rows = cutlass_table::kRows,
                                 .structural = cutlass_table::kStructural,
                                 .flags = cutlass_table::flags};

}  // namespace irlens::dialects
