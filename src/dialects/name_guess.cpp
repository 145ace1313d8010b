#include "dialects/name_guess.h"

#include <string>

#include "base/strings.h"
#include "model/names.h"

namespace irlens::dialects {
namespace {

struct Family {
  std::string_view names;      // Each with a space on both sides.
  std::string_view fragments;  // For the many variants, such as FusedConv and QLinearConv.
};

// Indexed by OperatorKind.
constexpr Family kFamilies[] = {
    {"", ""},
    {"", "conv"},
    {" einsum linear dense lstm gru rnn bmm addmm dot ", "matmul gemm fullyconnected"},
    {"", "attention sdpa rotary"},
    {" tanh erf clip clamp activation logistic ", "elu softmax sigmoid swish silu"},
    {" dropout ", "norm"},
    {" argmax argmin topk sort sum mean ", "pool reduce"},
    {" add sub mul div pow neg abs sqrt rsqrt exp log sin cos min max minimum maximum multiply "
     "subtract divide equal less greater where scale ",
     "bitwise logical elementwise pointwise"},
    {" reshape transpose flatten squeeze unsqueeze expand tile identity view permute copy "
     "broadcast ",
     "upsample resize"},
    {" concat cat stack split slice pad select index embedding ", "gather scatter"},
    {" shape size range constant const ", "random"},
    {" cast convert rescale ", "quantize reformat"},
    {" if loop scan cond while call ", ""},
    {"", ""},
};
static_assert(std::size(kFamilies) == row(OperatorKind::delegate) + 1);

}  // namespace

OperatorKind guess_kind(std::string_view op) {
  op = bare_op(op);
  if (op.ends_with("_copy")) op = op.substr(0, op.rfind("_copy"));
  // Backends name their variants like `quantized_linear`.
  const std::string words = concat('_', op, '_');
  if (words.find("_linear_") != std::string::npos || words.find("_mm_") != std::string::npos)
    return OperatorKind::matmul;
  std::string name = concat(' ', lowercase(op), ' ');
  std::erase_if(name, [](char c) { return c == '_' || c == '-'; });
  const auto listed_in = [&](std::string_view names) {
    return names.find(name) != std::string_view::npos;
  };
  for (std::size_t kind = 0; kind < std::size(kFamilies); ++kind) {
    if (listed_in(kFamilies[kind].names)) {
      return static_cast<OperatorKind>(kind);
    }
  }
  if (name.find("conver") != std::string::npos) return OperatorKind::conversion;
  for (std::size_t kind = 0; kind < std::size(kFamilies); ++kind) {
    for (std::string_view rest = kFamilies[kind].fragments; !rest.empty();) {
      if (name.find(take_until(rest, " ")) != std::string::npos) {
        return static_cast<OperatorKind>(kind);
      }
    }
  }
  return OperatorKind::other;
}

}  // namespace irlens::dialects
