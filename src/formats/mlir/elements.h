#pragma once

#include <string>
#include <string_view>

#include "irlens/type.h"

// The forms in which MLIR holds a tensor's elements. Each is a TensorData::Decoder, and repeats a
// single element to fill the tensor.
namespace irlens::mlir {

/// What is in `dense<...>`: nested lists, or a string of hexadecimal digits.
std::string decode_dense(std::string_view text, const Type& type);
/// A resource's string, whose first four bytes are its alignment.
std::string decode_resource(std::string_view text, const Type& type);
/// Bytes as MLIR keeps them, with a whole one for each element of fewer bits.
std::string decode_raw(std::string_view bytes, const Type& type);

}  // namespace irlens::mlir
