#pragma once

#include <cstdint>

#include "formats/support/file_range.h"
#include "formats/support/flatbuffer.h"

namespace irlens::executorch {

using Sizes = flatbuffers::Vector<std::int32_t>;
using DimOrder = flatbuffers::Vector<std::uint8_t>;

/// These take the number of a ScalarType.
ElementType scalar_type(std::int8_t code);
Type static_type(Builder& builder, std::int8_t element, const Sizes* sizes);

/// Whether the axes are stored from the first to the last.
bool is_row_major(const DimOrder* order);

/// A tensor that starts where `range` does, with its axes stored in this order.
TensorData tensor_data(Builder& builder, const FileRange& range, const Type& type,
                       const DimOrder* order);

}  // namespace irlens::executorch
