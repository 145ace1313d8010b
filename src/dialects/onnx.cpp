#include <algorithm>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/formulas.h"
#include "dialects/shapes/onnx_rules.h"

namespace irlens::dialects {
namespace onnx_table {
namespace {

using enum OperatorKind;

constexpr std::int64_t kLatestOpset = 29;

template <std::size_t second>
Work gemm(const Call& call) {
  return matrix_product(call.output(), call.input(0), call.integer("transA", 0), call.input(second),
                        call.integer("transB", 0));
}

Work recurrent_layer(const Call& call) { return recurrent(call, {1, 2}); }

// Past keys come in as operand 4.
Work scaled_attention(const Call& call) {
  const Count past = call.has_input(4) ? extent(call.input(4), -2) : 0;
  return dialects::attention(call.input(0), call.output(), extent(call.input(1), -2) + past);
}

Work causal_convolution(const Call& call) {
  return elements(call.output()) * extent(call.input(1), -1);
}

// Each sample is multiplied by all coefficients.
Work linear_model(const Call& call) {
  const auto* coefficients = find<List>(call.node.attributes, "coefficients");
  if (coefficients == nullptr) return no_formula(call);
  return elements_without(call.input(0), -1) * coefficients->items.size();
}

constexpr Row kRows[] = {
    {convolution, "Conv ConvInteger DeformConv", 0, dialects::convolution<1, 0>},
    {convolution, "QLinearConv", 0, dialects::convolution<3, 0>},
    {convolution, "ConvTranspose=conv_transpose", 0, transposed_convolution<0, 1, 0>},
    {convolution, "CausalConvWithState", 0, causal_convolution},
    {matmul, "MatMul Gemm MatMulInteger", 0, gemm<1>},
    {matmul, "QLinearMatMul", 0, gemm<3>},
    {matmul, "GroupedMatMul=grouped_matmul", 0, rows_times_matrix<0>},
    {matmul, "Einsum=einsum", 0, einsum_of_inputs},
    {matmul, "LSTM GRU RNN", 0, recurrent_layer},
    {attention, "Attention", 0, scaled_attention},
    {attention, "LinearAttention", 0, no_formula},
    {attention, "RotaryEmbedding"},
    {activation,
     "Celu Clip=clamp Elu Erf GeGLU Gelu HardSigmoid HardSwish Hardmax LeakyRelu LogSoftmax Mish "
     "PRelu Relu Selu Shrink Sigmoid Softmax Softplus Softsign SwiGLU Swish Tanh ThresholdedRelu"},
    {normalization,
     "BatchNormalization=batch_norm GroupNormalization InstanceNormalization LRN "
     "LayerNormalization=layer_norm LpNormalization MeanVarianceNormalization RMSNormalization"},
    {normalization, "Dropout", kRandom},
    {reduction,
     "ArgMax ArgMin AveragePool=avg_pool CumProd CumSum GlobalAveragePool GlobalLpPool "
     "GlobalMaxPool LogCumSumExp LpPool MaxPool MaxRoiPool MaxUnpool NegativeLogLikelihoodLoss "
     "NonMaxSuppression ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean "
     "ReduceMin ReduceProd ReduceSum ReduceSumSquare RoiAlign SoftmaxCrossEntropyLoss TopK"},
    {elementwise, "Add And BitwiseAnd BitwiseOr BitwiseXor Equal Mean Mul Or Sum Xor", kCommutes},
    {elementwise, "Max=maximum Min=minimum", kAllCommute},
    {elementwise,
     "Abs Acos Acosh Asin Asinh Atan Atanh BitShift BitwiseNot Ceil Cos Cosh Div Exp Expm1 Floor "
     "Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Log Log1p Mod Neg Not Pow Reciprocal "
     "Round Sign Sin Sinh Sqrt Sub Tan Where"},
    {layout,
     "Col2Im DepthToSpace Expand Flatten=reshape Identity Reshape Resize SpaceToDepth "
     "Squeeze=reshape Tile Transpose Unsqueeze=reshape Upsample"},
    {indexing,
     "CenterCropPad Compress Concat ConcatFromSequence Gather GatherElements GatherND GridSample "
     "NonZero OneHot Optional OptionalGetElement OptionalHasElement Pad ReverseSequence Scatter "
     "ScatterElements ScatterND SequenceAt SequenceConstruct SequenceEmpty SequenceErase "
     "SequenceInsert SequenceLength Slice Split SplitToSequence TensorScatter Trilu Unique"},
    {shape, "Shape Size", kReadsShapes},
    {shape,
     "BlackmanWindow Constant ConstantOfShape EyeLike HammingWindow HannWindow MelWeightMatrix "
     "Range"},
    {shape, "Bernoulli Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike",
     kRandom},
    {conversion,
     "BitCast Cast CastLike=cast DequantizeLinear=dequantize DequantizePacked "
     "DynamicQuantizeLinear "
     "Pack QuantizeLinear=quantize Unpack"},
    {control_flow, "If Loop Scan SequenceMap", kRunsSubgraphs},
    {other,
     "ImageDecoder RegexFullMatch StringConcat StringNormalizer StringSplit TfIdfVectorizer"},
    {other, "AffineGrid DFT Det STFT", 0, no_formula},

    // ONNX Runtime registers these in ONNX's own domain.
    {activation, "ParametricSoftplus ScaledTanh"},
    {normalization, "SimplifiedLayerNormalization"},
    {elementwise, "Affine ImageScaler Scale"},
    {layout, "MemcpyFromHost MemcpyToHost"},
    {indexing, "Crop DynamicSlice"},
    {shape, "GivenTensorFill"},
    {reduction, "EfficientNMS_TRT MultilevelCropAndResize_TRT PyramidROIAlign_TRT"},
    {other, "DisentangledAttention_TRT GRUUnit", 0, no_formula},
};

constexpr Row kMlRows[] = {
    {matmul, "LinearClassifier=linear_model LinearRegressor=linear_model", 0, linear_model},
    {other, "SVMClassifier SVMRegressor", 0, no_formula},
    {normalization, "Normalizer Scaler"},
    {indexing, "ArrayFeatureExtractor FeatureVectorizer OneHotEncoder"},
    {conversion, "CastMap CategoryMapper DictVectorizer LabelEncoder ZipMap"},
    {other, "Binarizer Imputer TreeEnsemble TreeEnsembleClassifier TreeEnsembleRegressor"},
};

constexpr Row kPreviewRows[] = {{attention, "FlexAttention", 0, scaled_attention}};

constexpr Row kTrainingRows[] = {{other, "Adagrad Adam Momentum"},
                                 {other, "Gradient", 0, no_formula}};

// The opsets at which an operator's meaning changed for nodes that are valid both before and after.
// In all others up to kLatestOpset, an operator only gained types, or changed in a way that shows
// in the node.
constexpr std::pair<std::int64_t, std::string_view> kChanges[] = {
    {29, "CausalConvWithState HammingWindow LinearAttention MeanVarianceNormalization"},
    {24, "Attention Cast CastLike QuantizeLinear"},
    {23, "DequantizeLinear QuantizeLinear"},
    {22, "AveragePool LpPool MaxPool"},
    {21, "GroupNormalization"},
    {20, "DFT"},
    {16, "RoiAlign"},
    {14, "BatchNormalization"},
    {13, "Hardmax LogSoftmax Softmax"},
    {11, "ConvTranspose Resize"},
    {9, "Scan"},
    {7, "BatchNormalization Dropout GRU LSTM PRelu RNN"},
    {6, "Selu Tile"},
};

// Whether this node means the same before and after the change.
bool is_untouched(const Call& call, std::int64_t opset) {
  const std::string_view op = call.op.name;
  if (opset == 24 && op == "Attention") return call.integer("is_causal", 0) == 0;
  // Only the saturation of infinities in two 8-bit floats changed.
  if (opset == 24) {
    return call.output().element != ElementType::float8e4m3fnuz &&
           call.output().element != ElementType::float8e5m2fnuz &&
           (call.output().known() || op == "QuantizeLinear" ||
            (call.attribute("to") != nullptr &&
             text_of(call.attribute("to")).find("fnuz") == std::string_view::npos));
  }
  // The scale's type came to decide the precision.
  if (opset == 23) {
    const ElementType scale = call.input(1).element;
    return scale == ElementType::float32 || scale == call.input(0).element ||
           scale == call.output().element;
  }
  if (opset == 22) return call.integer("ceil_mode", 0) == 0;
  if (opset == 14) return call.node.outputs.size() == 1;
  if (opset == 13) {
    // Earlier it flattened from the axis on, and the default was 1 and not -1.
    const std::int64_t last = call.input(0).ranked ? std::ssize(call.input(0).dims) - 1 : -1;
    const auto axis = call.integer("axis", 1);
    return axis == -1 || axis == last;
  }
  return op == "ConvTranspose" && call.attribute("output_shape") == nullptr &&
         (call.attribute("auto_pad") == nullptr || call.text("auto_pad") == "NOTSET");
}

bool keeps_meaning(const Call& call, std::int64_t opset, std::int64_t later_opset) {
  return later_opset <= kLatestOpset && std::ranges::none_of(kChanges, [&](const auto& change) {
           return opset < change.first && change.first <= later_opset &&
                  has_word(change.second, call.op.name) && !is_untouched(call, change.first);
         });
}

// LabelEncoder was redefined in the second; the others only gained attributes up to the fifth.
bool keeps_ml_meaning(const Call& call, std::int64_t opset, std::int64_t later_opset) {
  return later_opset <= 5 && (call.op.name != "LabelEncoder" || opset >= 2);
}

Flags flags(const Call& call) {
  // Before opset 7 only the second operand could be broadcast.
  if ((call.op.flags & kCommutes) != 0 && call.integer("broadcast", 0) != 0) return 0;
  if (call.op.name == "Dropout" && !call.has_input(2)) return 0;
  return call.op.flags;
}

// Those of ONNX Runtime's operators too.
constexpr std::string_view kStructural =
    "accuracy_level activation activations align_corners allowzero antialias approximate auto_pad "
    "axes axis batch_axis batch_dims bits block_size blocksize broadcast case_change_action "
    "ceil_mode center_point_box channels_last chunk_size coordinate_transformation_mode "
    "count_include_pad detect_negative detect_positive dilation dilations direction directions "
    "do_rotary dtype embed_mode end ends equation exclude_outside exclusive fmod format group "
    "group_size hidden_size ignore_index input_forget interleaved inverse is_case_sensitive "
    "is_causal is_test K k keep_aspect_ratio_policy keepdims kernel_shape kv_num_heads largest "
    "layout left_window_size linear_before_reset local_window_size main_context mode N "
    "nearest_mode new_axis noop_with_empty_axes num_groups num_heads num_outputs num_scan_inputs "
    "offset_group onesided output_datatype output_dtype output_height output_padding "
    "output_sequence output_shape output_type output_width p padding_mode paddings pads "
    "partition_name periodic perm pooled_shape precision q_num_heads qk_matmul_output_mode "
    "qkv_hidden_sizes reduction reverse right_window_size rotary_embedding_dim rotary_interleaved "
    "round_mode sample_size sampling_ratio saturate scan_input_axes scan_input_directions "
    "scan_output_axes scan_output_directions select_last_index shape size sizes softmax_precision "
    "sorted spatial split start starts stash_type steps storage_order strides time_axis to "
    "training_mode transA transB transBatchA transBatchB type unidirectional upper";

constexpr std::string_view kMlStructural =
    "aggregate_function cast_to inputdimensions kernel_type map_form multi_class n_targets norm "
    "one_class post_transform targets";

}  // namespace
}  // namespace onnx_table

constinit const Dialect kOnnx{
    .rows = onnx_table::kRows,
    .structural = onnx_table::kStructural,
    .find_shape_rule =
        shape_rules<onnx_rules::kElementwise, onnx_rules::kLayout, onnx_rules::kIndexing,
                    onnx_rules::kWindows, onnx_rules::kLayers, onnx_rules::kReductions,
                    onnx_rules::kGenerators, onnx_rules::kSequences, onnx_rules::kSignals>,
    .flags = onnx_table::flags,
    .is_default = is_onnx_default,
    .keeps_meaning = onnx_table::keeps_meaning};
constinit const Dialect kOnnxMl{.prefix = "ai.onnx.ml::",
                                .rows = onnx_table::kMlRows,
                                .structural = onnx_table::kMlStructural,
                                .find_shape_rule = shape_rules<onnx_rules::kMl>,
                                .is_default = is_onnx_default,
                                .keeps_meaning = onnx_table::keeps_ml_meaning};
constinit const Dialect kOnnxPreview{.prefix = "ai.onnx.preview::",
                                     .rows = onnx_table::kPreviewRows,
                                     .find_shape_rule = shape_rules<onnx_rules::kLayers>,
                                     .is_default = is_onnx_default};
constinit const Dialect kOnnxTraining{.prefix = "ai.onnx.preview.training::",
                                      .rows = onnx_table::kTrainingRows,
                                      .find_shape_rule = shape_rules<onnx_rules::kMl>,

                                      .is_default = is_onnx_default};

std::span<const Dialect* const> onnx_domains() {
  static constexpr const Dialect* kDomains[] = {&kOnnx,    &kOrt,         &kOnnxMl,      &kOrtNchwc,
                                                &kOrtNhwc, &kOnnxPreview, &kOnnxTraining};
  return kDomains;
}

const Dialect* onnx_domain(std::string_view domain) {
  if (domain.empty() || domain == "ai.onnx") return &kOnnx;
  const std::string prefix = concat(domain, "::");
  for (const Dialect* dialect : onnx_domains()) {
    if (dialect->prefix == prefix) return dialect;
  }
  return nullptr;
}

std::int64_t onnx_opset(const Model& model, std::string_view domain) {
  const Map* opsets = find<Map>(model.info().metadata, "opsets");
  if (opsets == nullptr) return 0;
  const auto* version = find<std::int64_t>(opsets->entries, domain);
  if (version == nullptr && onnx_domain(domain) == &kOnnx)
    version = find<std::int64_t>(opsets->entries, domain.empty() ? "ai.onnx" : "");
  return version != nullptr ? *version : 0;
}

}  // namespace irlens::dialects
