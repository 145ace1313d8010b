#include "diagram/shown_attributes.h"

#include <algorithm>

#include "base/strings.h"

namespace irlens::diagram {
namespace {

struct UsualValue {
  std::string_view value;  // Or every item of a list.
  std::string_view names;  // Each with a space on both sides.
};

constexpr UsualValue kUsualValues[] = {
    {"0",
     " allowzero batch_dims ceil_mode pads noop_with_empty_axes storage_order transA transB "
     "training_mode padding output_padding transposed implicit pad out_pad input_zp weight_zp "
     "output_zp PrePadding PostPadding BlendFactor StreamId HasSparseWeights HasDynamicFilter "
     "HasDynamicBias HasResidual storage_offset "},
    {"1",
     " dilations group saturate stash_type strides dilation groups stride Stride Dilation Groups "
     "stride_w stride_h stride_d dilation_w_factor dilation_h_factor dilation_d_factor "
     "depth_multiplier "},
    {"-1", " ConvXAsActInputIdx BiasAsActInputIdx ResAsActInputIdx "},
    {"false",
     " transposed ceil_mode non_blocking implicit local_bound input_unsigned output_unsigned "
     "pin_memory keep_num_dims asymmetric_quantize_inputs adj_x adj_y "},
    {"NOTSET", " auto_pad "},
    {"PROPAGATE", " nan_mode "},
    {"NONE", " Activation fused_activation_function "},
    {"DEFAULT", " weights_format "},
    {"FLOAT32", " quantized_bias_type "},
};

// Bookkeeping attributes, and those that the box or its edges show already.
constexpr std::string_view kNeverShown =
    " momentum NodeType ROOT num_outputs xla_shape tensor_ids group_channels ParameterType "
    "PaddingMode HasBias HasReLU OutMaps TacticValue AverageCountExcludesPadding pot_scale_int16 ";

bool is_usual(std::string_view word, std::string_view text) {
  if (text.starts_with('[')) text = text.substr(1, text.size() - 2);
  return std::ranges::any_of(kUsualValues, [&](const UsualValue& usual) {
    if (usual.names.find(word) == std::string_view::npos) return false;
    for (std::string_view rest = text; !rest.empty();) {
      if (take_until(rest, rest.find(',') == std::string_view::npos ? " " : ",") != usual.value)
        return false;
    }
    return true;
  });
}

}  // namespace

bool is_worth_showing(const Operators& operators, const Node& node, const Attribute& attribute,
                      std::string_view text) {
  const std::string word = concat(' ', attribute.name, ' ');
  if (text == "none" || text == "null" || kNeverShown.find(word) != std::string_view::npos)
    return false;
  // The default stride of PyTorch's pooling is its kernel, so there 1 is worth saying.
  if (is_usual(word, text)) return operators.overrides_default(node, attribute);
  const bool is_unit_factor =
      (attribute.name == "alpha" || attribute.name == "beta") && text == "1";
  return !is_unit_factor || operators.overrides_default(node, attribute) ||
         !operators.is_known(node);
}

}  // namespace irlens::diagram
