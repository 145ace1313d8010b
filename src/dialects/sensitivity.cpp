#include "dialects/sensitivity.h"

#include <algorithm>

#include "base/strings.h"
#include "model/element_type.h"
#include "model/names.h"

namespace irlens {
namespace {

bool is_word_of(std::string_view words, std::string_view name) {
  while (!words.empty()) {
    if (take_until(words, " ") == name) return true;
  }
  return false;
}

Sensitivity sensitivity_of_step(std::string_view name) {
  if (primitives::only_moves_data(name)) return Sensitivity::none;
  if (is_word_of("add clamp reduce slice concat pad gather select resize tanh erf sin cos abs",
                 name))
    return Sensitivity::bounded;
  if (is_word_of("exp expm1 sigmoid sinh cosh", name)) return Sensitivity::exponential;
  if (is_word_of("log log2 log10 log1p root tan atan2 asin acos atanh acosh", name))
    return Sensitivity::singular;
  if (is_word_of("compare floor ceil round trunc sign mod fmod remainder floordiv floormod argmax "
                 "argmin topk topkv2 sort argsort nonzero "
                 "nonmaxsuppression hardmax onehot thresholdedrelu shrink hardshrink",
                 name))
    return Sensitivity::discontinuous;
  return Sensitivity::ordinary;
}

}  // namespace

Sensitivity sensitivity_of(const Model& model, const Operators& operators, Decomposer& decomposer,
                           const Node& node) {
  const auto is_real = [&](ValueId id) {
    return id != ValueId::none && traits(model[id].type.element).encoding == Encoding::floating;
  };
  const std::string_view canonical = operators.canonical(node);
  const OperatorKind kind = operators.kind(node);
  if (node.inputs.empty() || node.outputs.empty() || !node.subgraphs.empty())
    return Sensitivity::ordinary;
  if (canonical == "cast" && is_real(node.inputs[0].value) && node.outputs[0] != ValueId::none &&
      model[node.outputs[0]].type.known() && !is_real(node.outputs[0]))
    return Sensitivity::discontinuous;
  const bool divides_by_data = canonical == "div" && node.inputs.size() > 1 &&
                               node.inputs[1].value != ValueId::none &&
                               model[node.inputs[1].value].tensor == TensorId::none;
  if (divides_by_data || canonical == "reciprocal") return Sensitivity::singular;
  Sensitivity most = Sensitivity::none;
  for (const Primitive& step : decomposer.of(node).steps)
    most = std::max(most, sensitivity_of_step(step.name));
  // The root in a normalization is that of a variance, which is far from 0.
  if (kind == OperatorKind::normalization) return std::min(most, Sensitivity::ordinary);
  const bool is_smooth = most == Sensitivity::ordinary &&
                         (kind == OperatorKind::activation || kind == OperatorKind::reduction);
  return is_smooth ? Sensitivity::bounded : most;
}

}  // namespace irlens
