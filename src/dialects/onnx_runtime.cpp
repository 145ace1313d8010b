#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects {
namespace ort_table {
namespace {

using enum OperatorKind;

template <std::size_t second>
Work gemm(const Call& call) {
  // With these flags a factor's first axis is that of its rows.
  if (call.integer("transBatchA", 0) != 0 || call.integer("transBatchB", 0) != 0) {
    const std::int64_t rows = call.integer("transBatchA", 0) == 0 ? -2 : 0;
    return elements(call.output()) *
           extent(call.input(0), call.integer("transA", 0) == 0 ? -1 : rows);
  }
  return matrix_product(call.output(), call.input(0), call.integer("transA", 0), call.input(second),
                        call.integer("transB", 0));
}

Work packed_product(const Call& call) { return elements(call.output()) * call.size("K"); }

Work gated_product(const Call& call) { return elements(call.output()) * call.size("K") * 2; }

Work qkv_product(const Call& call) {
  return elements(call.input(0)) * (call.size("Nq") + call.size("Nkv") * 2);
}

Work recurrent_layer(const Call& call) { return recurrent(call, {1, 2}); }

// Each row goes through `k` experts.
Work mixture_of_experts(const Call& call) {
  Count each_expert = 0;
  for (const std::size_t weights : {2U, 4U, 6U}) {
    if (call.has_input(weights))
      each_expert = each_expert + elements_without(call.input(weights), 0);
  }
  const Count chosen = call.attribute("k") == nullptr ? 1 : call.size("k");
  return elements_without(call.input(0), -1) * chosen * each_expert;
}

// It projects its input to queries, keys and values first. The queries are as wide as the keys.
template <std::size_t past>
Work projected_attention(const Call& call) {
  if (call.integer("past_present_share_buffer", 0) != 0) return no_formula(call);
  const Count rows = elements_without(call.input(0), -1);
  const Count keys =
      extent(call.input(0), 1) + (call.has_input(past) ? extent(call.input(past), -2) : 0);
  const Count queries_and_values = (extent(call.input(1), -1) + extent(call.output(), -1)) / 2;
  return rows * (elements(call.input(1)) + keys * queries_and_values);
}

// Keys are [batch, length, width] or [batch, heads, length, width], unless they are packed.
Work multi_head_attention(const Call& call) {
  if (!call.has_input(2) || call.has_input(8)) return no_formula(call);
  const Count past = call.has_input(6) ? extent(call.input(6), -2) : 0;
  return dialects::attention(call.input(0), call.output(), extent(call.input(1), -2) + past);
}

// With a cache, how much of it is filled is an operand's value.
Work group_query_attention(const Call& call) {
  if (call.has_input(3)) return no_formula(call);
  return dialects::attention(call.output(), call.output(),
                             extent(call.input(call.has_input(1) ? 1 : 0), 1));
}

constexpr Row kRows[] = {
    {convolution, "FusedConv NhwcConv NhwcFusedConv", 0, dialects::convolution<1, 0>},
    {convolution, "QLinearConv", 0, dialects::convolution<3, 0>},
    {convolution, "ConvTransposeWithDynamicPads=conv_transpose", 0,
     transposed_convolution<0, 1, 0>},
    {convolution, "CausalConvWithState ConvStateReplay VarlenCausalConvWithState WordConvEmbedding",
     0, no_formula},
    {matmul,
     "DynamicQuantizeMatMul FusedGemm FusedMatMul FusedMatMulActivation GemmFastGelu GemmFloat8 "
     "MatMulInteger16 MatMulIntegerToFloat TransposeMatMul",
     0, gemm<1>},
    {matmul, "QGemm", 0, gemm<3>},
    {matmul,
     "MatMulBlockQuantizedFp4Weight MatMulBlockQuantizedFp8Weight MatMulBnb4 MatMulFpQ4 "
     "QOrderedMatMul",
     0, rows_times_matrix<0>},
    {matmul, "MatMulNBits MatMulPacked", 0, packed_product},
    {matmul, "MatMulNBitsMlp=gated_matmul", 0, gated_product},
    {matmul, "MatMulNBitsQkv=qkv_matmul", 0, qkv_product},
    {matmul, "DynamicQuantizeLSTM=lstm", 0, recurrent_layer},
    {matmul, "MoE=moe", 0, mixture_of_experts},
    {matmul, "AttnLSTM=attention_lstm MatMulNBitsQLoRA MoEPacked=moe QMoE=moe SparseToDenseMatMul",
     0, no_formula},
    {attention, "Attention", 0, projected_attention<4>},
    {attention, "QAttention", 0, projected_attention<8>},
    {attention, "MultiHeadAttention", 0, multi_head_attention},
    {attention, "GroupQueryAttention", 0, group_query_attention},
    {attention,
     "DecoderAttention DecoderMaskedMultiHeadAttention DecoderMaskedSelfAttention "
     "DynamicSparseAttention GatedDeltaNet GatedDeltaNetStateReplay LinearAttention "
     "LongformerAttention PackedAttention PackedMultiHeadAttention PackedSparseAttentionIndexer "
     "PagedAttention QOrderedAttention QOrderedLongformerAttention SparseAttention "
     "SparseAttentionIndexer SparsePagedAttention",
     0, no_formula},
    {attention,
     "GemmaRotaryEmbedding MRotaryEmbedding RMSNormRotary RelativePositionBias RotaryEmbedding"},
    {activation,
     "BiasGelu BiasSoftmax BiasSplitGelu FastGelu Gelu LinearAttentionGate "
     "QLinearLeakyRelu=leaky_relu "
     "QLinearSigmoid=sigmoid QLinearSoftmax=softmax QOrderedGelu=gelu QuickGelu ScaledSiLU SwiGLU"},
    {normalization,
     "BranchwiseRMSNorm EmbedLayerNormalization GatedRMSNorm GroupNorm QEmbedLayerNormalization "
     "QOrderedLayerNormalization=layer_norm SkipGroupNorm SkipLayerNormalization "
     "SkipSimplifiedLayerNormalization"},
    {normalization, "BiasDropout BitmaskBiasDropout BitmaskDropout", kRandom},
    {reduction,
     "CropAndResize IsAllFinite MaxpoolWithMask NhwcMaxPool=max_pool QLinearAveragePool=avg_pool "
     "QLinearGlobalAveragePool QLinearReduceMean ReduceSumInteger"},
    {elementwise,
     "BiasAdd ComplexMul ComplexMulConj MulInteger QLinearAdd=add QLinearMul=mul QLinearWhere"},
    {layout, "ExpandDims=reshape RemovePadding RestorePadding SampleOp UnfoldTensor"},
    {indexing,
     "GatherBlockQuantized GatherND GatherPacked GridSample PackedSparseAttentionIndexerMerge Pad "
     "QLinearConcat=concat TorchEmbedding Trilu Unique"},
    {shape, "Range"},
    {conversion,
     "DequantizeBFP DequantizeLinear=dequantize DequantizeWithOrder QuantizeBFP "
     "QuantizeLinear=quantize QuantizeWithOrder"},
    {control_flow, "BeamSearch GreedySearch Sampling WhisperBeamSearch", 0, no_formula},
    {delegate, "EPContext Snpe", 0, hidden_work},
    {other,
     "BifurcationDetector DynamicTimeWarping MurmurHash3 NGramHashMapping NGramRepeatBlock "
     "SpeculativePrefixCommit Tokenizer VarlenNGramHashMapping"},
    {other,
     "CDist EngramGate GatedAdd GatedRelativePositionBias HyperConnectionLowRankMix "
     "HyperConnectionPostMix HyperConnectionPreMix Inverse Irfft Mamba2Verify MoEGroupRouter Rfft "
     "RouterGateUpProj",
     0, no_formula},
};

// Channels are padded to whole blocks, and that padding is counted.
constexpr Row kNchwcRows[] = {
    {convolution, "Conv", 0, dialects::convolution<1, 0>},
    {reduction, "AveragePool=avg_pool GlobalAveragePool GlobalMaxPool MaxPool"},
    {layout, "ReorderInput ReorderOutput Upsample"},
};

constexpr Row kNhwcRows[] = {
    {convolution, "Conv", 0, dialects::convolution<1, 0>},
    {convolution, "QLinearConv", 0, dialects::convolution<3, 0>},
    {convolution, "ConvTranspose=conv_transpose", 0, transposed_convolution<0, 1, 0>},
    {convolution, "QLinearConvTranspose=conv_transpose", 0, transposed_convolution<0, 3, 0>},
    {normalization, "BatchNormalization=batch_norm InstanceNormalization LRN"},
    {reduction,
     "AveragePool=avg_pool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool MaxUnpool "
     "QLinearAveragePool=avg_pool"},
    {layout, "DepthToSpace Resize SpaceToDepth"},
    {indexing, "GridSample"},
};

}  // namespace
}  // namespace ort_table

constinit const Dialect kOrt{
    .prefix = "com.microsoft::",
    .rows = ort_table::kRows,
    .find_shape_rule = shape_rules<onnx_rules::kOrtTransformers, onnx_rules::kOrtOthers>,
    .is_default = is_onnx_default};
constinit const Dialect kOrtNchwc{.prefix = "com.microsoft.nchwc::",
                                  .rows = ort_table::kNchwcRows,
                                  .find_shape_rule = shape_rules<onnx_rules::kOrtNchwc>,

                                  .is_default = is_onnx_default};
constinit const Dialect kOrtNhwc{.prefix = "com.ms.internal.nhwc::",
                                 .rows = ort_table::kNhwcRows,
                                 .find_shape_rule = shape_rules<onnx_rules::kOrtNhwc>,

                                 .is_default = is_onnx_default};

}  // namespace irlens::dialects
