#pragma once

#include <string>

#include "irlens/model.h"
#include "os/output_file.h"

namespace irlens {

struct PlainArray {
  ElementType element = ElementType::unknown;
  std::string bytes;
};

/// A tensor of numbers, dense and in the narrowest of NumPy's types that holds every value exactly.
/// Throws Error if it cannot be read.
PlainArray plain_array(const Model& model, TensorId id);

/// The same, written in chunks so that a large tensor is never held in memory. `begin` is called
/// first, with the element type.
void write_plain_array(const Model& model, TensorId id,
                       const std::function<void(ElementType)>& begin, const Sink& sink);

}  // namespace irlens
