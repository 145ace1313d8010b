#include "analysis/operator_kind.h"

#include <string>

#include "base/strings.h"

namespace irlens {
namespace {

struct Family {
  std::string_view label;
  std::string_view names;      // Each with a space on both sides.
  std::string_view fragments;  // For the many variants, such as FusedConv and QLinearConv.
};

// Indexed by OperatorKind.
constexpr Family kFamilies[] = {
    {"other", "", ""},
    {"convolution", "", "conv"},
    {"matmul", " einsum linear lstm gru rnn ", "matmul gemm"},
    {"attention", " rotaryembedding ", "attention"},
    {"activation", " tanh erf softplus softsign hardmax clip shrink mish ",
     "elu softmax sigmoid swish silu"},
    {"normalization", " lrn dropout ", "norm"},
    {"reduction", " argmax argmin topk cumsum nonmaxsuppression roialign ", "pool reduce"},
    {"elementwise",
     " add sub mul div pow mod neg abs sqrt reciprocal exp log sin cos tan asin acos atan sinh "
     "cosh asinh acosh atanh floor ceil round sign min max sum mean and or xor not equal less "
     "greater lessorequal greaterorequal where isnan isinf bitshift qlinearadd qlinearmul ",
     "bitwise"},
    {"layout",
     " reshape transpose flatten squeeze unsqueeze expand tile identity depthtospace "
     "spacetodepth resize upsample col2im ",
     ""},
    {"indexing", " concat split slice pad compress onehot trilu nonzero unique gridsample ",
     "gather scatter sequence optional"},
    {"shape", " shape size range constant constantofshape eyelike ", "random"},
    {"conversion", " cast castlike ", "quantize"},
    {"control flow", " if loop scan sequencemap ", ""},
    {"delegate", "", ""},
};
static_assert(std::size(kFamilies) == row(OperatorKind::delegate) + 1);

constexpr std::string_view kCommutative =
    " add mul sum mean min max and or xor equal bitwiseand bitwiseor bitwisexor ";

OperatorTraits classify(std::string_view op) {
  std::string name = concat(' ', lowercase(op), ' ');
  std::erase(name, '_');
  const auto listed_in = [&](std::string_view names) {
    return names.find(name) != std::string_view::npos;
  };
  for (std::size_t kind = 0; kind < std::size(kFamilies); ++kind) {
    if (listed_in(kFamilies[kind].names)) {
      return {static_cast<OperatorKind>(kind), listed_in(kCommutative)};
    }
  }
  for (std::size_t kind = 0; kind < std::size(kFamilies); ++kind) {
    for (std::string_view rest = kFamilies[kind].fragments; !rest.empty();) {
      if (name.find(take_until(rest, " ")) != std::string::npos) {
        return {static_cast<OperatorKind>(kind)};
      }
    }
  }
  return {};
}

}  // namespace

std::string_view to_string(OperatorKind kind) { return kFamilies[row(kind)].label; }

bool does_the_work(OperatorKind kind) {
  return kind != OperatorKind::elementwise && kind != OperatorKind::layout &&
         kind != OperatorKind::indexing && kind != OperatorKind::shape &&
         kind != OperatorKind::conversion;
}

OperatorTraits OperatorTable::of(const Node& node) {
  if (node.kind == Node::Kind::delegate_call) return {OperatorKind::delegate};
  const auto [entry, is_new] = known_.try_emplace(node.op);
  if (is_new) entry->second = classify(node.op);
  return entry->second;
}

}  // namespace irlens
