#include "formats/onnx/operand_names.h"

#include <algorithm>

#include "base/strings.h"

namespace irlens::onnx {
namespace {

struct Signature {
  std::string_view op;
  std::int64_t since_opset;
  std::string_view inputs;
};

constexpr Signature kSignatures[] = {
    {"Add", 1, "A B"},
    {"And", 1, "A B"},
    {"Attention", 1, "Q K V attn_mask past_key past_value nonpad_kv_seqlen"},
    {"BatchNormalization", 1, "X scale B mean var"},
    {"BatchNormalization", 14, "X scale B input_mean input_var"},
    {"CastLike", 1, "input target_type"},
    {"Clip", 1, "input min max"},
    {"Compress", 1, "input condition"},
    {"ConstantOfShape", 1, "input"},
    {"Conv", 1, "X W B"},
    {"ConvInteger", 1, "x w x_zero_point w_zero_point"},
    {"ConvTranspose", 1, "X W B"},
    {"CumSum", 1, "x axis"},
    {"DequantizeLinear", 1, "x x_scale x_zero_point"},
    {"Div", 1, "A B"},
    {"Dropout", 1, "data ratio training_mode"},
    {"Equal", 1, "A B"},
    {"Expand", 1, "input shape"},
    {"GRU", 1, "X W R B sequence_lens initial_h"},
    {"Gather", 1, "data indices"},
    {"GatherElements", 1, "data indices"},
    {"GatherND", 1, "data indices"},
    {"Gemm", 1, "A B C"},
    {"Greater", 1, "A B"},
    {"GreaterOrEqual", 1, "A B"},
    {"GridSample", 1, "X grid"},
    {"GroupNormalization", 1, "X scale bias"},
    {"If", 1, "cond"},
    {"InstanceNormalization", 1, "input scale B"},
    {"LSTM", 1, "X W R B sequence_lens initial_h initial_c P"},
    {"LayerNormalization", 1, "X Scale B"},
    {"Less", 1, "A B"},
    {"LessOrEqual", 1, "A B"},
    {"MatMul", 1, "A B"},
    {"MatMulInteger", 1, "A B a_zero_point b_zero_point"},
    {"Mod", 1, "A B"},
    {"Mul", 1, "A B"},
    {"NonMaxSuppression", 1,
     "boxes scores max_output_boxes_per_class iou_threshold score_threshold"},
    {"OneHot", 1, "indices depth values"},
    {"Or", 1, "A B"},
    {"PRelu", 1, "X slope"},
    {"Pad", 1, "data pads constant_value axes"},
    {"Pow", 1, "X Y"},
    {"QLinearConv", 1, "x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B"},
    {"QLinearMatMul", 1, "a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point"},
    {"QuantizeLinear", 1, "x y_scale y_zero_point"},
    {"RMSNormalization", 1, "X scale"},
    {"RNN", 1, "X W R B sequence_lens initial_h"},
    {"Range", 1, "start limit delta"},
    {"ReduceL1", 1, "data axes"},
    {"ReduceL2", 1, "data axes"},
    {"ReduceMax", 1, "data axes"},
    {"ReduceMean", 1, "data axes"},
    {"ReduceMin", 1, "data axes"},
    {"ReduceProd", 1, "data axes"},
    {"ReduceSum", 1, "data axes"},
    {"Reshape", 1, "data shape"},
    {"Resize", 1, "X scales"},
    {"Resize", 11, "X roi scales sizes"},
    {"RoiAlign", 1, "X rois batch_indices"},
    {"RotaryEmbedding", 1, "X cos_cache sin_cache position_ids"},
    {"ScatterElements", 1, "data indices updates"},
    {"ScatterND", 1, "data indices updates"},
    {"Slice", 1, "data starts ends axes steps"},
    {"Split", 1, "input split"},
    {"Split", 2, "input split"},
    {"Squeeze", 1, "data axes"},
    {"Sub", 1, "A B"},
    {"Tile", 1, "input tiles axis"},
    {"Tile", 6, "input repeats"},
    {"TopK", 1, "X K"},
    {"Trilu", 1, "input k"},
    {"Unsqueeze", 1, "data axes"},
    {"Upsample", 1, "X scales"},
    {"Where", 1, "condition X Y"},
};
static_assert(std::ranges::is_sorted(kSignatures, {}, &Signature::op));

}  // namespace

void name_operands(std::string_view op, std::int64_t opset, std::span<Operand> inputs) {
  if (inputs.empty()) return;
  std::string_view names;
  for (const auto* signature = std::ranges::lower_bound(kSignatures, op, {}, &Signature::op);
       signature != std::end(kSignatures) && signature->op == op; ++signature) {
    if (signature->since_opset <= opset) names = signature->inputs;
  }
  for (Operand& operand : inputs) operand.name = take_until(names, " ");
}

}  // namespace irlens::onnx
