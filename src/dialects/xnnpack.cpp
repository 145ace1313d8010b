#include "dialects/dialects.h"
#include "dialects/formulas.h"

namespace irlens::dialects {
namespace xnnpack_table {
namespace {

using enum OperatorKind;

// The kernel is [output channels, height, width, input channels of a group].
Work transposed(const Call& call) {
  return elements_without(call.input(0), -1) * elements(call.input(1));
}

// XNN_FLAG_TRANSPOSE_A is the second bit.
Work batch_matmul(const Call& call) {
  const auto flags = static_cast<std::uint64_t>(call.integer("flags", 0).value_or(0));
  return elements(call.output()) * extent(call.input(0), (flags & 2U) != 0 ? -2 : -1);
}

Work scaled_attention(const Call& call) {
  return dialects::attention(call.input(0), call.output(), extent(call.input(1), -2));
}

constexpr Row kRows[] = {
    {convolution, "XNNConv2d", 0, dialects::convolution<1, 0>},
    {convolution, "XNNDepthwiseConv2d", 0, dialects::convolution<1, -1>},
    {convolution, "XNNConvTranspose2d=conv_transpose", 0, transposed},
    {matmul, "XNNFullyConnected", 0, rows_times_matrix<0>},
    {matmul, "XNNBatchMatrixMultiply", 0, batch_matmul},
    {attention, "XNNScaledDotProductAttention", 0, scaled_attention},
    {activation,
     "XNNApproxGelu=gelu XNNClamp=clamp XNNELU=elu XNNGelu=gelu XNNHardswish=hard_swish "
     "XNNLeakyReLU=leaky_relu XNNPReLU=prelu XNNSigmoid=sigmoid XNNSoftmax=softmax XNNTanh=tanh"},
    {reduction,
     "XNNArgMaxPooling2d XNNAvgPooling2d=avg_pool XNNGlobalAvgPooling2d XNNMaxPooling2d=max_pool"},
    {elementwise, "XNNAdd=add XNNMaximum=maximum XNNMinimum=minimum XNNMultiply=mul", kCommutes},
    {elementwise,
     "XNNAbs=abs XNNCeiling=ceil XNNCos=cos XNNDiv=div XNNExp=exp XNNFloor=floor XNNLog=log "
     "XNNNegate=neg XNNReciprocalSquareRoot=rsqrt XNNSin=sin XNNSquare XNNSquareRoot=sqrt "
     "XNNSubtract=sub"},
    {layout,
     "XNNCopy=identity XNNStaticReshape=reshape XNNStaticResizeBilinear2D "
     "XNNStaticTranspose=transpose"},
    {indexing,
     "XNNConcatenate2=concat XNNConcatenate3=concat XNNConcatenate4=concat XNNConcatenate5=concat "
     "XNNStaticConstantPad=pad XNNStaticSlice=slice"},
    {conversion, "XNNConvert=cast"},
};

constexpr Default kDefaults[] = {{"flags", "0"}};

// Those of ExecuTorch's delegate calls too.
constexpr std::string_view kStructural =
    "cmd_data_bytes dq_datatype flags group_channels offsets output_format overwrites_operand "
    "payload_bytes planned_scratch_bytes post_pad pre_pad reads_before_it_is_written scratch_size "
    "target tosa_spec weight_data_bytes";

}  // namespace
}  // namespace xnnpack_table

constinit const Dialect kXnnpack{.rows = xnnpack_table::kRows,
                                 .defaults = xnnpack_table::kDefaults,
                                 .structural = xnnpack_table::kStructural};

}  // namespace irlens::dialects
