#pragma once

#include <cstdint>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// The ways in which a node can be beside a model's main computation.
enum class Plumbing : std::uint8_t {
  none,
  constant,   ///< It reshapes, converts or combines constants, as the dequantizer of a weight does.
  sizes,      ///< It computes with nothing but shapes and small constants, or only asserts.
  passes_on,  ///< It is half of a quantize pair, casts a scalar, or changes nothing.
};

/// By node. A node that gives an output of its graph is never plumbing.
std::vector<Plumbing> find_plumbing(const Model& model);

/// The value that reaches `id` through nodes that only pass it on.
ValueId passed_value(const Model& model, const std::vector<Plumbing>& plumbing, ValueId id);

}  // namespace irlens
