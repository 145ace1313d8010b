#pragma once

#include <string>

#include "irlens/model.h"

namespace irlens {

struct PlainArray {
  ElementType element = ElementType::unknown;
  std::string bytes;
};

/// A tensor of numbers, dense and in the narrowest of NumPy's types that holds every value exactly.
/// Throws Error if it cannot be read.
PlainArray plain_array(const Model& model, TensorId id);

}  // namespace irlens
