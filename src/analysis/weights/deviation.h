#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "irlens/model.h"

// Compares tensors by value. It reads a piece at a time, unless the file compresses or reorders the
// elements, and throws Error if they cannot be read.
namespace irlens {

/// How stored integers stand for real numbers: `(stored - zero_point) * scale`.
struct Scaling {
  /// Each is nothing, a number, a List or a TensorId.
  AttributeValue scale;
  AttributeValue zero_point;
  std::int64_t axis = 0;
  std::int64_t block_size = 0;  ///< If not 0, so many elements along the axis share a scale.
  /// Each byte of the zero points holds two, and each row of them starts with a new byte.
  bool has_half_byte_zero_points = false;
};

/// A tensor, and how to interpret its elements: dequantized, transposed or unpacked.
struct Reading {
  const Model* model = nullptr;
  TensorId tensor = TensorId::none;
  Scaling scaling;
  bool is_transposed = false;  ///< For a matrix.
  /// The real element type and shape of a matrix that an operator stores as plain bytes.
  ElementType packed_element = ElementType::unknown;
  std::array<Dim, 2> packed_dims{};

  /// The result points into this object.
  Type type() const {
    if (packed_element == ElementType::unknown) return (*model)[tensor].type;
    return {Type::Kind::tensor, packed_element, true, {}, packed_dims};
  }
};

/// The fields are those of WeightChange.
struct Deviation {
  double largest = 0;
  double relative = 0;
  std::uint64_t differing = 0;
  std::uint64_t elements = 0;
};

/// For tensors with equally many elements. 0.0 and -0.0 differ, and two NaNs are equal.
Deviation deviation(const Reading& a, const Reading& b);

/// Passes all elements to `visit` in row-major order, as real numbers.
void for_each_piece(const Reading& reading,
                    const std::function<void(std::span<const double>)>& visit);

/// Whether there are as many scales and zero points as the shape needs.
bool has_valid_scaling(const Reading& reading);

}  // namespace irlens
