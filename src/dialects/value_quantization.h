#pragma once

#include <optional>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens {

/// Integers stand for `(integer - zero_point) * scale`.
struct Quantization {
  double scale = 1;
  double zero_point = 0;

  bool operator==(const Quantization&) const = default;
};

/// What a node that quantizes or dequantizes does that by, if it is one constant for the tensor.
std::optional<Quantization> quantization_by(const Model& model, const Node& conversion);

/// By value, for those that have one scale that the file gives.
std::vector<std::optional<Quantization>> value_quantizations(const Model& model,
                                                             const Operators& operators);

}  // namespace irlens
