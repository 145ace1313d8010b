#pragma once

#include <cstdint>

#include "dialects/operators.h"
#include "dialects/primitives.h"

namespace irlens {

/// What an operator does to a small error in its operands. A later one is the less predictable.
enum class Sensitivity : std::uint8_t {
  none,           ///< It only moves or converts its first operand.
  bounded,        ///< The absolute error hardly grows, though the relative one may, as in `a - b`.
  ordinary,       ///< The relative error hardly grows.
  exponential,    ///< The absolute error becomes the relative one.
  singular,       ///< It has no bound near some values, as `1 / x` has none.
  discontinuous,  ///< Any error may flip a result.
};

Sensitivity sensitivity_of(const Model& model, const Operators& operators, Decomposer& decomposer,
                           const Node& node);

}  // namespace irlens
