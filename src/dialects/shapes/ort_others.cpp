// Shape rules for ONNX Runtime's quantized operators, fused convolutions and products, and layouts.
#include <algorithm>

#include "dialects/shapes/onnx_rules.h"
#include "model/element_type.h"

namespace irlens::dialects::onnx_rules {
namespace {

Channels stated_channels(const ShapeCall& call) {
  const bool are_last = call.integer("channels_last", 0) != 0 || call.node.op.starts_with("Nhwc") ||
                        call.node.domain == "com.ms.internal.nhwc";
  return are_last ? Channels::last : Channels::first;
}

template <std::size_t weights>
void ort_convolution(ShapeCall& call) {
  set_convolution(call, call.input(weights), stated_channels(call));
}

template <std::size_t weights>
void ort_transposed_convolution(ShapeCall& call) {
  set_transposed_convolution(call, call.input(weights), stated_channels(call), Sizes());
}

void transposed_with_dynamic_pads(ShapeCall& call) {
  set_transposed_convolution(call, call.input(1), Channels::first, call.sizes("pads", 2));
}

void ort_pool(ShapeCall& call) { set_pool(call, stated_channels(call)); }
void ort_global_pool(ShapeCall& call) { set_global_pool(call, stated_channels(call)); }

// With `transBatch`, the first axis is that of the rows, and moves behind the batch axes.
Inferred transposed_factor(const ShapeCall& call, std::size_t operand, std::string_view transpose,
                           std::string_view transpose_batch) {
  Inferred factor = call.input(operand).type();
  Sizes& dims = factor.dims;
  if (dims.size() < 2) return factor;
  if (call.integer(transpose_batch, 0) != 0)
    std::rotate(dims.begin(), dims.begin() + 1, dims.end() - 1);
  if (call.integer(transpose, 0) != 0) std::swap(dims[dims.size() - 2], dims.back());
  return factor;
}

void fused_matmul(ShapeCall& call) {
  set_matrix_product(call, transposed_factor(call, 0, "transA", "transBatchA"),
                     transposed_factor(call, 1, "transB", "transBatchB"));
}

template <std::size_t second>
void ort_gemm(ShapeCall& call) {
  set_gemm(call, call.input(second));
}

void pairwise_distances(ShapeCall& call) {
  call.set_dims({call.input().dim(0), call.input(1).dim(0)});
}

// Each quantized operand is followed by its scale and its zero point.
constexpr std::size_t kQuantizedStride = 3;

void quantized_binary(ShapeCall& call) { broadcast_operands(call, 0, kQuantizedStride, 2); }
void plain_binary(ShapeCall& call) { broadcast_operands(call, 0, 1, 2); }
void integer_binary(ShapeCall& call) { broadcast_operands(call, 0, 2, 2); }

void quantized_where(ShapeCall& call) {
  call.set_dims_like(call.broadcast(call.broadcast(call.input(), call.input(1)),
                                    call.input(1 + kQuantizedStride)));
}

void quantized_concat(ShapeCall& call) {
  std::vector<const Inferred*> parts;
  for (std::size_t i = 2; i < call.input_count(); i += kQuantizedStride)
    parts.push_back(&call.input(i));
  set_concat(call, parts, call.integer("axis", 0));
}

void reduce_attribute_axes(ShapeCall& call) { set_reduced(call, call.integers("axes")); }

// Bytes hold several codes each, along the last axis.
void gather_block_quantized(ShapeCall& call) {
  set_gather(call, call.integer("gather_axis", 0));
  Sizes& dims = call.output().dims;
  if (dims.empty() || call.input().element == ElementType::int4 ||
      call.input().element == ElementType::uint4)
    return;
  dims.back() =
      dims.back() *
      (call.input().element == ElementType::uint8 ? floor_div(8, call.integer("bits", 4)) : Size());
}

void embedding(ShapeCall& call) { set_gather(call, 0); }
void expand_dims(ShapeCall& call) { set_unsqueezed(call, call.integers("", 1)); }
void to_scalar(ShapeCall& call) { call.set_dims({}); }

void crop_and_resize(ShapeCall& call) {
  Sizes crop = call.sizes(3).value_or(Sizes());
  crop.resize(2);
  call.set_dims({call.input(1).dim(0), call.input().dim(1), crop[0], crop[1]});
}

void ort_unique(ShapeCall& call) {
  const Size count = call.data_size();
  call.set_dims({count});
  call.set(1, ElementType::int64, {call.input().dim(0)});
  call.set(2, ElementType::int64, {count});
}

void unfold_tensor(ShapeCall& call) {
  const Inferred& x = call.input();
  if (!x.is_ranked) return;
  Sizes dims = x.dims;
  Size& length = dims[call.axis(call.integer("dim", -1), x.rank())];
  length = floor_div(length - call.size("size"), call.integer("step", 1)) + 1;
  dims.push_back(call.size("size"));
  call.set_dims(std::move(dims));
}

void murmur_hash(ShapeCall& call) {
  call.output().element =
      call.integer("positive", 1) != 0 ? ElementType::uint32 : ElementType::int32;
  same_shape(call);
}

// The channels are padded to the block size of the machine that optimized the model: 4, 8 or 16.
void reorder_input(ShapeCall& call) {
  constexpr int kLargestBlock = 16;
  Sizes dims = call.input().dims;
  if (dims.size() < 2) return;
  if (stated_channels(call) == Channels::last)
    std::rotate(dims.begin() + 1, dims.end() - 1, dims.end());
  if (!floor_mod(dims[1], kLargestBlock).is(0)) dims[1] = {};
  call.set_dims(std::move(dims));
}

void reorder_output(ShapeCall& call) {
  Sizes dims = call.input().dims;
  if (dims.size() < 2) return;
  dims[1] = call.size("channels");
  if (stated_channels(call) == Channels::last)
    std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  call.set_dims(std::move(dims));
}

void nchwc_upsample(ShapeCall& call) {
  const Integers scales = call.integers("scales");
  Sizes dims;
  for (const std::int64_t scale : scales)
    dims.push_back(call.input().dim(std::ssize(dims)) * scale);
  if (!dims.empty()) call.set_dims(std::move(dims));
}

constexpr ShapeRow kOrtRows[] = {
    {"FusedConv NhwcConv NhwcFusedConv", ort_convolution<1>},
    {"QLinearConv", ort_convolution<3>, like_operand(7)},
    {"ConvTransposeWithDynamicPads", transposed_with_dynamic_pads},
    {"MaxpoolWithMask NhwcMaxPool QLinearAveragePool", ort_pool},
    {"QLinearGlobalAveragePool", ort_global_pool},
    {"DynamicQuantizeMatMul FusedMatMul FusedMatMulActivation GemmFastGelu TransposeMatMul",
     fused_matmul},
    {"MatMulIntegerToFloat", fused_matmul, like_operand(2)},
    {"MatMulInteger16", fused_matmul, always(ElementType::unknown)},
    {"FusedGemm", ort_gemm<1>},
    {"GemmFloat8", ort_gemm<1>, {"dtype", ElementRule::kNoOperand, ElementType::float32}},
    {"QGemm", ort_gemm<3>, {{}, 8, ElementType::float32}},
    {"AttnLSTM DynamicQuantizeLSTM", recurrent_layer},
    {"CDist", pairwise_distances},
    {"Inverse QLinearLeakyRelu QLinearSigmoid QLinearSoftmax SampleOp Trilu", same_shape},
    {"QuantizeLinear", same_shape, {{}, 2, ElementType::uint8}},
    {"DequantizeLinear", same_shape, like_operand(1)},
    {"QLinearAdd QLinearMul", quantized_binary},
    {"ComplexMul ComplexMulConj", plain_binary},
    {"MulInteger", integer_binary, always(ElementType::int32)},
    {"QLinearWhere", quantized_where, like_operand(1)},
    {"QLinearConcat", quantized_concat, like_operand(1)},
    {"QLinearReduceMean", reduce_attribute_axes},
    {"ReduceSumInteger", reduce_attribute_axes, always(ElementType::unknown)},
    {"GatherBlockQuantized", gather_block_quantized, like_operand(2)},
    {"TorchEmbedding", embedding},
    {"GatherND", gather_nd},
    {"GridSample", grid_sample},
    {"Pad", pad},
    {"Range", range},
    {"ExpandDims", expand_dims},
    {"CropAndResize", crop_and_resize},
    {"Unique", ort_unique},
    {"UnfoldTensor", unfold_tensor},
    {"MurmurHash3", murmur_hash},
    {"IsAllFinite", to_scalar, always(ElementType::boolean)},
};

constexpr ShapeRow kNchwcShapeRows[] = {
    {"Conv", ort_convolution<1>},
    {"AveragePool MaxPool", ort_pool},
    {"GlobalAveragePool GlobalMaxPool", ort_global_pool},
    {"ReorderInput", reorder_input},
    {"ReorderOutput", reorder_output},
    {"Upsample", nchwc_upsample},
};

constexpr ShapeRow kNhwcShapeRows[] = {
    {"Conv", ort_convolution<1>},
    {"QLinearConv", ort_convolution<3>, like_operand(7)},
    {"ConvTranspose", ort_transposed_convolution<1>},
    {"QLinearConvTranspose", ort_transposed_convolution<3>, like_operand(7)},
    {"AveragePool LpPool MaxPool QLinearAveragePool", ort_pool},
    {"GlobalAveragePool GlobalLpPool GlobalMaxPool", ort_global_pool},
    {"BatchNormalization InstanceNormalization LRN", same_shape},
};

}  // namespace

constinit const ShapeTable kOrtOthers = kOrtRows;
constinit const ShapeTable kOrtNchwc = kNchwcShapeRows;
constinit const ShapeTable kOrtNhwc = kNhwcShapeRows;

}  // namespace irlens::dialects::onnx_rules
