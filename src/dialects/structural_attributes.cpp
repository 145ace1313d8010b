#include "dialects/structural_attributes.h"

#include <unordered_set>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "dialects/mlir.h"
#include "dialects/torch.h"

namespace irlens {
namespace {

// Hyperparameters that are real numbers, in any dialect.
constexpr std::string_view kRealHyperparameters =
    "BlendFactor cubic_coeff_a dropout dropout_p eps epsilon height_scale momentum ratio "
    "scale_factors scales_h scales_w spatial_scale time_ms width_scale";

std::unordered_set<std::string_view> all_structural_attributes() {
  using namespace dialects;
  std::unordered_set<std::string_view> names;
  for (const Dialect* dialect : {&kOnnx, &kOnnxMl, &kAten, &kHlo, &kTflite, &kTosa, &kXnnpack,
                                 &kTensorRtEngine, &kCutlass, &kStablehlo, &kLinalg}) {
    for (std::string_view rest = dialect->structural; !rest.empty();)
      names.insert(take_until(rest, " "));
  }
  return names;
}

}  // namespace

bool is_structural_attribute(std::string_view name) {
  static const std::unordered_set<std::string_view> kNames = all_structural_attributes();
  return kNames.contains(name);
}

bool is_real_hyperparameter(std::string_view name) {
  return dialects::has_word(kRealHyperparameters, name);
}

bool keeps_weights_in_attributes(const Node& node) { return node.domain == "ai.onnx.ml"; }

}  // namespace irlens
