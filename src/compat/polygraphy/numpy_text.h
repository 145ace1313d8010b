#pragma once

#include <string>

#include "model/tensor_values.h"

namespace irlens::polygraphy {

/// `str` of the NumPy array, as NumPy 2.3 and later print it by default. Reads only the elements
/// that it shows. Throws Error where NumPy could not hold the array.
std::string numpy_text(TensorValues& values);

/// The same for its elements as one row.
std::string flat_numpy_text(TensorValues& values);

}  // namespace irlens::polygraphy
