#pragma once

#include <cstddef>

#include "formats/mlir/attributes.h"

namespace irlens::mlir {

/// Adds the graphs of a text, which may have several parts: one for each function, and one named
/// `module` for the operations outside functions.
void read_modules(Builder& builder, const Backing& backing, std::size_t first_line = 1);

}  // namespace irlens::mlir
