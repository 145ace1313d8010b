#include "dialects/dialects.h"
#include "dialects/formulas.h"

namespace irlens::dialects {
namespace tensorrt_table {
namespace {

using enum OperatorKind;

// A kernel is flat, and is an operand of its own where another layer computes it.
Count kernel_size(const Call& call, std::string_view name) {
  return elements(call.input_named(name))
      .otherwise(call.has_input(1) && call.node.inputs[1].name.empty() ? elements(call.input(1))
                                                                       : Count());
}

Work network_convolution(const Call& call) {
  return weights_per_channel(call.output(), kernel_size(call, "kernel"),
                             call.size("num_output_maps"));
}

Work network_deconvolution(const Call& call) {
  return weights_per_channel(call.input(0), kernel_size(call, "kernel"), extent(call.input(0), 1));
}

Work matrix_multiply(const Call& call) {
  return elements(call.output()) *
         extent(call.input(0), call.text("op0").ends_with("TRANSPOSE") ? -2 : -1);
}

constexpr Row kNetworkRows[] = {
    {convolution, "CONVOLUTION", 0, network_convolution},
    {convolution, "DECONVOLUTION=conv_transpose", 0, network_deconvolution},
    {matmul, "MATRIX_MULTIPLY", 0, matrix_multiply},
    {matmul, "EINSUM=einsum", 0, einsum_of_inputs},
    {matmul, "FULLY_CONNECTED MOE=moe RNN_V2=rnn", 0, no_formula},
    // One attention is two layers, of which the first has its operands.
    {attention, "ATTENTION_INPUT", 0, no_formula},
    {attention, "ATTENTION_OUTPUT ROTARY_EMBEDDING"},
    {activation, "ACTIVATION PARAMETRIC_RELU=prelu RAGGED_SOFTMAX SOFTMAX"},
    {normalization, "LRN NORMALIZATION"},
    {reduction, "CUMULATIVE NMS POOLING REDUCE TOPK"},
    {elementwise, "ELEMENTWISE SCALE SELECT UNARY"},
    {layout, "IDENTITY RESIZE SHUFFLE SQUEEZE=reshape UNSQUEEZE=reshape"},
    {indexing,
     "CONCATENATION=concat GATHER GRID_SAMPLE NON_ZERO ONE_HOT PADDING=pad REVERSE_SEQUENCE "
     "SCATTER SLICE"},
    {indexing, "KV_CACHE_UPDATE", kWritesFirst},
    {shape, "CONSTANT FILL"},
    {shape, "SHAPE", kReadsShapes},
    {conversion, "CAST DEQUANTIZE DYNAMIC_QUANTIZE QUANTIZE"},
    // Loops and branches are not nested, so how often their layers run is not known.
    {control_flow, "CONDITION TRIP_LIMIT", kHasEffects, no_formula},
    {control_flow, "CONDITIONAL_INPUT CONDITIONAL_OUTPUT ITERATOR LOOP_OUTPUT RECURRENCE"},
    {other, "ASSERTION DIST_COLLECTIVE", kHasEffects},
    {other, "PLUGIN PLUGIN_V2 PLUGIN_V3", kMayHaveEffects, hidden_work},
};

Work engine_convolution(const Call& call) {
  return weights_per_channel(call.output(), kernel_size(call, "Weights"), call.size("OutMaps"));
}

Work engine_deconvolution(const Call& call) {
  return weights_per_channel(call.input(0), kernel_size(call, "Weights"), extent(call.input(0), 1));
}

// An engine's types of layer are not documented. These are those of TensorRT 8 to 10.
constexpr Row kEngineRows[] = {
    {convolution,
     "CaskConvolution CaskFlattenConvolution CaskGemmConvolution Convolution CublasConvolution "
     "CudaDepthwiseConvolution CudnnConvolution FusedConvActConvolution",
     0, engine_convolution},
    {convolution,
     "CaskDeconvolution=conv_transpose CaskDeconvolutionV2=conv_transpose "
     "CaskGemmDeconvolution=conv_transpose CudnnDeconvolution=conv_transpose "
     "Deconvolution=conv_transpose GemmDeconvolution=conv_transpose",
     0, engine_deconvolution},
    // The size between the fused layers is not stated.
    {convolution, "ConvActPool DepSepConvolution correlation", 0, no_formula},
    {matmul, "CaskGemmMatrixMultiply CudnnFullyConnected FullyConnected MatrixMultiply gemm", 0,
     no_formula},
    {activation, "Activation CaskSoftMaxV2=softmax CudaSoftMax=softmax SoftMax"},
    {reduction, "CaskPooling CudaPooling CudnnPooling Pooling Reduce TiledPooling TopK"},
    {elementwise, "ElementWise PointWise PointWiseV2 Scale Unary"},
    {layout, "NoOp=identity Resize Shuffle"},
    {indexing, "Concatenation=concat Gather Padding=pad Slice"},
    {shape, "Constant"},
    {shape, "shape_call", kMayHaveEffects},
    {conversion, "Cast MyelinReformat Reformat"},
    {other, "signal wait", kHasEffects},
    {other, "Myelin PluginV2 PluginV3 fusion kgen", kMayHaveEffects, hidden_work},
};

// Versions differ in which of these they print.
constexpr Default kEngineDefaults[] = {
    {"Activation", "NONE"},      {"HasSparseWeights", "0"},  {"HasDynamicFilter", "0"},
    {"HasDynamicBias", "0"},     {"HasResidual", "0"},       {"ConvXAsActInputIdx", "-1"},
    {"BiasAsActInputIdx", "-1"}, {"ResAsActInputIdx", "-1"},
};

Flags flags(const Call& call) {
  if (call.op.kind != elementwise) return call.op.flags;
  std::string_view operation =
      call.text(call.op.name == "ELEMENTWISE" ? "op" : "ElementWiseOperation");
  operation.remove_prefix(operation.find('.') + 1);
  return has_word("AND EQUAL MAX MIN OR PROD SUM XOR", operation) ? kCommutes : call.op.flags;
}

// Of engines and of networks.
constexpr std::string_view kStructural =
    "Activation AverageCountExcludesPadding Axes BiasAsActInputIdx ChannelAxis ConvActivation "
    "ConvDilation ConvGroups ConvHasSparseWeights ConvKernel ConvolutionTacticIndex ConvOutMaps "
    "ConvPaddingMode ConvParameterType ConvPostPadding ConvPrePadding ConvStride "
    "ConvXAsActInputIdx CublasConvolutionTacticIndex Dilation dilation_nd first_transpose "
    "FirstTranspose Groups HasBias HasDynamicBias HasDynamicFilter HasLog HasReLU HasResidual "
    "HasSparseWeights Kernel kernel_size_nd Mode negativeInfinityPadding num_output_maps ONNX op "
    "op0 op1 Origin OutMaps padding_nd PaddingMode ParameterSubType ParameterType "
    "PoolingAverageCountExcludesPadding PoolingPaddingMode PoolingParameterType "
    "PoolingPoolingType PoolingPostPadding PoolingPrePadding PoolingStride PoolingType "
    "PoolingWindowSize post_padding PostPadding pre_padding PrePadding ResAsActInputIdx Reshape "
    "reshape_dims second_transpose SecondTranspose Size Start StreamId Stride stride_nd "
    "TacticName TacticValue to_type window_size_nd WindowSize ZeroIsPlaceholder";

}  // namespace
}  // namespace tensorrt_table

constinit const Dialect kTensorRtNetwork{.rows = tensorrt_table::kNetworkRows,
                                         .flags = tensorrt_table::flags};
constinit const Dialect kTensorRtEngine{.rows = tensorrt_table::kEngineRows,
                                        .defaults = tensorrt_table::kEngineDefaults,
                                        .bookkeeping = "ONNX StreamId",
                                        .structural = tensorrt_table::kStructural,
                                        .flags = tensorrt_table::flags};

}  // namespace irlens::dialects
