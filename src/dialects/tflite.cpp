#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/shapes/tflite_rules.h"

namespace irlens::dialects {
namespace tflite_table {
namespace {

using enum OperatorKind;

// It flattens its input as the weights require.
Work fully_connected(const Call& call) {
  return elements(call.output()) * extent(call.input(1), -1);
}

Work batch_matmul(const Call& call) {
  return matrix_product(call.output(), call.input(0), call.integer("adj_x", 0), call.input(1),
                        call.integer("adj_y", 0));
}

Work dot_general(const Call& call) {
  const AttributeValue* axes = call.attribute("lhs_contracting_dimensions");
  return contraction(call.output(), call.input(0),
                     axes == nullptr ? std::vector<std::int64_t>() : integers_of(*axes));
}

// Four gates for the input and four for the state, and a projection. The basic kernel has one
// matrix.
Work lstm(const Call& call) {
  return call.text("kernel_type") == "BASIC" ? recurrent(call, {2})
                                             : recurrent(call, {1, 2, 3, 4, 5, 6, 7, 8, 16});
}

// The same for each direction, and then the gates of the auxiliary input.
Work bidirectional_lstm(const Call& call) {
  return recurrent(call, {1,  2,  3,  4,  5,  6,  7,  8,  16, 18, 19, 20, 21,
                          22, 23, 24, 25, 33, 40, 41, 42, 43, 44, 45, 46, 47});
}

Work rnn(const Call& call) { return recurrent(call, {1, 2}); }

Work bidirectional_rnn(const Call& call) { return recurrent(call, {1, 2, 5, 6, 10, 11}); }

constexpr Row kRows[] = {
    {convolution, "CONV_2D", 0, dialects::convolution<1, 0>},
    {convolution, "CONV_3D DEPTHWISE_CONV_2D", 0, dialects::convolution<1, -1>},
    {convolution, "TRANSPOSE_CONV=conv_transpose CONV_3D_TRANSPOSE=conv_transpose", 0,
     transposed_convolution<2, 1, -1>},
    {convolution, "STABLEHLO_CONVOLUTION", 0, stablehlo_convolution},
    {matmul, "FULLY_CONNECTED", 0, fully_connected},
    {matmul, "BATCH_MATMUL", 0, batch_matmul},
    {matmul, "STABLEHLO_DOT_GENERAL", 0, dot_general},
    {matmul, "LSTM UNIDIRECTIONAL_SEQUENCE_LSTM=lstm", 0, lstm},
    {matmul, "BIDIRECTIONAL_SEQUENCE_LSTM=lstm", 0, bidirectional_lstm},
    {matmul, "RNN UNIDIRECTIONAL_SEQUENCE_RNN=rnn SVDF=svdf", 0, rnn},
    {matmul, "BIDIRECTIONAL_SEQUENCE_RNN=rnn", 0, bidirectional_rnn},
    {activation,
     "ELU GELU HARD_SWISH LEAKY_RELU LOGISTIC=sigmoid LOG_SOFTMAX PRELU RELU RELU6 RELU_0_TO_1 "
     "RELU_N1_TO_1 SOFTMAX STABLEHLO_CLAMP=clamp STABLEHLO_LOGISTIC=sigmoid STABLEHLO_TANH=tanh "
     "TANH"},
    {normalization, "L2_NORMALIZATION LOCAL_RESPONSE_NORMALIZATION"},
    {reduction,
     "ARG_MAX ARG_MIN AVERAGE_POOL_2D=avg_pool CUMSUM L2_POOL_2D MAX_POOL_2D=max_pool MEAN "
     "NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5 REDUCE_ALL REDUCE_ANY REDUCE_MAX REDUCE_MIN "
     "REDUCE_PROD REDUCE_WINDOW SEGMENT_SUM STABLEHLO_REDUCE STABLEHLO_REDUCE_WINDOW "
     "STABLEHLO_SORT "
     "SUM TOPK_V2 UNSORTED_SEGMENT_MAX UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD "
     "UNSORTED_SEGMENT_SUM"},
    {elementwise,
     "ADD ADD_N BITWISE_XOR EQUAL LOGICAL_AND LOGICAL_OR MAXIMUM MINIMUM MUL NOT_EQUAL "
     "SQUARED_DIFFERENCE STABLEHLO_ADD=add STABLEHLO_AND STABLEHLO_MAXIMUM=maximum "
     "STABLEHLO_MINIMUM=minimum STABLEHLO_MULTIPLY=mul STABLEHLO_OR",
     kCommutes},
    {elementwise,
     "ABS ATAN2 CEIL COMPLEX_ABS COS DIV EXP FLOOR FLOOR_DIV FLOOR_MOD GREATER GREATER_EQUAL IMAG "
     "LESS LESS_EQUAL LOG LOGICAL_NOT NEG POW REAL RIGHT_SHIFT ROUND RSQRT SELECT SELECT_V2 SIGN "
     "SIN SQRT SQUARE STABLEHLO_ABS=abs STABLEHLO_CBRT STABLEHLO_COMPARE STABLEHLO_COSINE=cos "
     "STABLEHLO_DIVIDE=div STABLEHLO_EXPONENTIAL=exp STABLEHLO_FLOOR=floor STABLEHLO_LOG=log "
     "STABLEHLO_NEGATE=neg STABLEHLO_POWER=pow STABLEHLO_REMAINDER STABLEHLO_RSQRT=rsqrt "
     "STABLEHLO_SELECT STABLEHLO_SHIFT_LEFT STABLEHLO_SUBTRACT=sub SUB"},
    {layout,
     "BATCH_TO_SPACE_ND BROADCAST_TO DEPTH_TO_SPACE DILATE EXPAND_DIMS=reshape RESHAPE "
     "RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_V2 SPACE_TO_BATCH_ND SPACE_TO_DEPTH "
     "SQUEEZE=reshape STABLEHLO_BROADCAST_IN_DIM STABLEHLO_RESHAPE=reshape "
     "STABLEHLO_TRANSPOSE=transpose TILE TRANSPOSE"},
    {indexing,
     "BUCKETIZE CONCATENATION=concat CONCAT_EMBEDDINGS DYNAMIC_UPDATE_SLICE EMBEDDING_LOOKUP "
     "EMBEDDING_LOOKUP_SPARSE GATHER GATHER_ND HASHTABLE_FIND HASHTABLE_LOOKUP MATRIX_DIAG "
     "MATRIX_SET_DIAG MIRROR_PAD ONE_HOT PACK PAD PADV2=pad REVERSE_SEQUENCE SCATTER_ND SLICE "
     "SPARSE_TO_DENSE SPLIT SPLIT_V STABLEHLO_CONCATENATE=concat STABLEHLO_DYNAMIC_SLICE "
     "STABLEHLO_DYNAMIC_UPDATE_SLICE STABLEHLO_GATHER STABLEHLO_PAD=pad STABLEHLO_SCATTER "
     "STABLEHLO_SLICE=slice STRIDED_SLICE=slice UNIQUE UNPACK WHERE"},
    {shape, "BROADCAST_ARGS FILL RANGE STABLEHLO_IOTA STABLEHLO_RNG_BIT_GENERATOR ZEROS_LIKE"},
    {shape, "RANK SHAPE", kReadsShapes},
    // Each of these has a generator of its own.
    {shape, "MULTINOMIAL RANDOM_STANDARD_NORMAL RANDOM_UNIFORM"},
    {conversion, "BITCAST CAST DENSIFY DEQUANTIZE FAKE_QUANT QUANTIZE STABLEHLO_CONVERT=cast"},
    {control_flow, "CALL IF STABLEHLO_CASE STABLEHLO_COMPOSITE STABLEHLO_WHILE WHILE",
     kRunsSubgraphs},
    {control_flow, "CALL_ONCE", kRunsSubgraphs | kHasEffects},
    {other, "HASHTABLE HASHTABLE_SIZE LSH_PROJECTION READ_VARIABLE SKIP_GRAM VAR_HANDLE"},
    {other, "ASSIGN_VARIABLE HASHTABLE_IMPORT", kWritesFirst},
    {other, "RFFT2D", 0, no_formula},
    {other, "CUSTOM DELEGATE PLACEHOLDER_FOR_GREATER_OP_CODES STABLEHLO_CUSTOM_CALL",
     kMayHaveEffects, hidden_work},
    // A custom operator that comes with the runtime.
    {reduction, "TFLite_Detection_PostProcess"},
};

// An operator without options gets zeros.
constexpr Default kDefaults[] = {
    {"fused_activation_function", "NONE"},
    {"weights_format", "DEFAULT"},
    {"quantized_bias_type", "FLOAT32"},
    {"asymmetric_quantize_inputs", "false"},
    {"keep_num_dims", "false"},
    {"keep_dims", "false"},
    {"adj_x", "false"},
    {"adj_y", "false"},
    {"approximate", "false"},
    {"batch_dims", "0"},
    {"axis", "0", "GATHER"},
};

// A recurrent layer updates the variable tensors that it is given.
Access access(const Call& call, std::size_t operand) {
  if (call.op.kind != matmul || call.op.canonical == "matmul" || operand == 0 ||
      !call.has_input(operand))
    return {};
  const NodeId producer = call.model[call.node.inputs[operand].value].producer;
  return {.writes = producer != NodeId::none && call.model[producer].is_implied &&
                    call.model[producer].op == "state"};
}

// It matters only where 16-bit integers are added.
std::optional<bool> is_default(const Call& call, const Attribute& attribute) {
  if (attribute.name != "pot_scale_int16") return std::nullopt;
  return call.output().element != ElementType::int16 || equals_literal(attribute.value, "false");
}

constexpr std::string_view kStructural =
    "batch_dim begin begin_mask container custom_options_bytes depth_multiplier dilation_d_factor "
    "dilation_h_factor dilation_w_factor ellipsis_mask end_mask filter_height filter_width "
    "fused_activation_function idx_out_type in_data_type key_dtype multiples new_axis_mask "
    "new_shape num num_bits num_channels num_splits out_data_type out_type quantized_bias_type "
    "radius rank scratch_bytes scratch_fast_bytes seq_dim shared_name shrink_axis_mask "
    "size_splits squeeze_dims stride_d stride_h stride_w value_dtype values_count weights_format";

}  // namespace
}  // namespace tflite_table

constinit const Dialect kTflite{.rows = tflite_table::kRows,
                                .defaults = tflite_table::kDefaults,
                                .structural = tflite_table::kStructural,
                                .find_shape_rule = tflite_rules::find_rule,
                                .access = tflite_table::access,
                                .is_default = tflite_table::is_default};

}  // namespace irlens::dialects
