#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

// What an operator is made of, in a vocabulary that all dialects share. Compilers fuse and
// decompose operators freely, but the primitives mostly stay. This is only for pairing nodes: it
// ignores signs, axes and constants, so `add` also subtracts and `mul` also divides.
namespace irlens {

namespace primitives {
constexpr std::string_view kProduct = "product";  ///< A convolution or a matrix product.
constexpr std::string_view kReduce = "reduce";
constexpr std::string_view kAdd = "add";
constexpr std::string_view kMul = "mul";
constexpr std::string_view kPow = "pow";
constexpr std::string_view kClamp = "clamp";
constexpr std::string_view kSelect = "select";
constexpr std::string_view kSlice = "slice";
constexpr std::string_view kConcat = "concat";
constexpr std::string_view kPad = "pad";
constexpr std::string_view kCopy = "copy";
constexpr std::string_view kReshape = "reshape";
constexpr std::string_view kTranspose = "transpose";
constexpr std::string_view kExpand = "expand";
constexpr std::string_view kCast = "cast";
constexpr std::string_view kQuantize = "quantize";
constexpr std::string_view kDequantize = "dequantize";

constexpr bool only_moves_data(std::string_view name) {
  return name == kCopy || name == kReshape || name == kTranspose || name == kExpand ||
         name == kCast || name == kQuantize || name == kDequantize;
}
}  // namespace primitives

/// One step of a decomposition.
struct Primitive {
  struct Argument {
    std::size_t index = 0;  ///< Of the node's operand, or of an earlier step.
    bool is_step = false;
    bool is_optional = false;  ///< Without this operand, the step passes its first argument on.
  };

  std::string name;
  std::vector<Argument> arguments;  ///< The first step also reads the operands that no step names.
  bool has_result_size = true;      ///< It has as many elements as the node's result.
};

struct Decomposition {
  std::vector<Primitive> steps;  ///< The last one gives the result.
  /// False if the only step is just the operator's name.
  bool is_known = true;
  /// Each result is a step of its own, as those of a split are.
  bool is_per_result = false;
  /// The operand that the results after the first are made from, if no step reads it.
  std::optional<std::size_t> forwarded;
};

/// Decomposes the nodes of one model. It caches, so keep one for a whole walk.
class Decomposer {
 public:
  Decomposer(const Model& model, const Operators& operators)
      : model_(model), operators_(operators) {}

  /// The result lives as long as this object.
  const Decomposition& of(const Node& node);

 private:
  std::string formula_of(const Node& node) const;
  std::string with_settings(const Node& node, std::string formula) const;

  const Model& model_;
  const Operators& operators_;
  std::map<std::pair<std::string_view, std::string_view>, std::string> formulas_;
  std::map<std::string, Decomposition> parsed_;
};

}  // namespace irlens
