#pragma once

#include <cstdint>
#include <vector>

#include "formats/tflite/schema.h"
#include "model/builder.h"

namespace irlens::tflite {

/// The flat, row-major index of each stored element of a sparse tensor. Throws Error if the
/// sparsity parameters do not fit the shape.
std::vector<std::uint64_t> sparse_indices(Builder& builder, const fb::Tensor& fb_tensor);

}  // namespace irlens::tflite
