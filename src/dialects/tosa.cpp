#include "dialects/dialects.h"
#include "dialects/formulas.h"

namespace irlens::dialects {
namespace tosa_table {
namespace {

using enum OperatorKind;

// The kernel is [height, width, channels, multiplier].
Work depthwise(const Call& call) {
  return elements(call.output()) * extent(call.input(1), 0) * extent(call.input(1), 1);
}

constexpr Row kRows[] = {
    {convolution, "CONV2D CONV3D", 0, dialects::convolution<1, 0>},
    {convolution, "CONV2D_BLOCK_SCALED", 0, dialects::convolution<2, 0>},
    {convolution, "DEPTHWISE_CONV2D", 0, depthwise},
    {convolution, "TRANSPOSE_CONV2D=conv_transpose", 0, transposed_convolution<0, 1, -1>},
    {matmul, "FULLY_CONNECTED MATMUL MATMUL_T MATMUL_T_BLOCK_SCALED", 0, rows_times_matrix<0>},
    {activation, "CLAMP ERF RELUN=clamp SIGMOID TABLE TANH"},
    {reduction,
     "ARGMAX ARGMIN AVG_POOL2D=avg_pool AVG_POOL2D_ADAPTIVE=avg_pool MAX_POOL2D=max_pool "
     "MAX_POOL2D_ADAPTIVE=max_pool REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN REDUCE_PRODUCT "
     "REDUCE_SUM"},
    {elementwise,
     "ADD BITWISE_AND BITWISE_OR BITWISE_XOR EQUAL LOGICAL_AND LOGICAL_OR LOGICAL_XOR MAXIMUM "
     "MINIMUM MUL",
     kCommutes},
    {elementwise,
     "ABS ARITHMETIC_RIGHT_SHIFT BITWISE_NOT CEIL CLZ COS EXP FLOOR GREATER GREATER_EQUAL "
     "INTDIV=div "
     "LOG LOGICAL_LEFT_SHIFT LOGICAL_NOT LOGICAL_RIGHT_SHIFT NEGATE=neg POW RECIPROCAL RSQRT "
     "SELECT SIN SUB"},
    {layout, "IDENTITY RESHAPE RESHAPE_BLOCK_SCALED RESIZE REVERSE TILE TRANSPOSE"},
    {indexing, "CONCAT GATHER PAD ROW_GATHER ROW_GATHER_BLOCK_SCALED SCATTER SLICE"},
    {shape, "ADD_SHAPE MAX_SHAPE MIN_SHAPE MUL_SHAPE", kCommutes},
    {shape,
     "CONCAT_SHAPE CONST=constant CONST_SHAPE=constant DIV_CEIL_SHAPE DIV_FLOOR_SHAPE DIV_SHAPE "
     "EXP2_SHAPE LOG2_CEIL_SHAPE LOG2_FLOOR_SHAPE MOD_SHAPE SLICE_SHAPE SUB_SHAPE"},
    {shape, "DIM", kReadsShapes},
    {shape, "ASSERT_EQUAL_SHAPE", kHasEffects},
    {conversion, "CAST CAST_FROM_BLOCK_SCALED CAST_TO_BLOCK_SCALED RESCALE"},
    {control_flow, "COND_IF WHILE_LOOP", kRunsSubgraphs},
    {control_flow, "YIELD", kHasEffects},
    {other, "VARIABLE VARIABLE_READ VARIABLE_WRITE", kHasEffects},
    {other, "FFT2D RFFT2D", 0, no_formula},
    {other, "CUSTOM", kMayHaveEffects, hidden_work},
};

constexpr Default kDefaults[] = {
    {"nan_mode", "PROPAGATE"},
    {"local_bound", "false"},
    {"input_unsigned", "false"},
    {"output_unsigned", "false"},
};

constexpr std::string_view kStructural =
    "acc_type accum_dtype body_branch body_graph border cond_branch cond_graph domain_name "
    "else_branch else_graph kernel nan_mode operator_name out_pad out_shape perms then_branch "
    "then_graph";

}  // namespace
}  // namespace tosa_table

constinit const Dialect kTosa{.rows = tosa_table::kRows,
                              .defaults = tosa_table::kDefaults,
                              .bookkeeping = "location",
                              .structural = tosa_table::kStructural};

}  // namespace irlens::dialects
