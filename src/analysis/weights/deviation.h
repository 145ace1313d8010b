#pragma once

#include <array>
#include <cstdint>

#include "irlens/model.h"

// All of these read a piece at a time, unless the file compresses or reorders the elements. They
// throw Error if the elements cannot be read.
namespace irlens::matching {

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

/// A tensor, and how to take its elements.
struct Reading {
  const Model* model = nullptr;
  TensorId tensor = TensorId::none;
  Scaling scaling;
  bool is_transposed = false;  ///< For a matrix.
  /// For a matrix that an operator keeps in plain bytes: what it is.
  ElementType packed_element = ElementType::unknown;
  std::array<Dim, 2> packed_dims{};

  /// It lasts as long as this object.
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

/// Whether two tensors of one type are stored alike, fit or not. If not, their elements may still
/// be equal.
bool are_stored_alike(const Model& model_a, TensorId a, const Model& model_b, TensorId b);

/// Whether both were read from files with the same bytes.
bool are_same_file(const Model& a, const Model& b);

/// Whether it has bytes, but not as many as its type needs. Some runtimes take it all the same.
bool is_misfit(const Model& model, TensorId id);

/// For tensors with equally many elements. The two zeros differ, and two NaNs do not.
Deviation deviation(const Reading& a, const Reading& b);

/// Whether there are as many scales and zero points as the shape needs.
bool has_valid_scaling(const Reading& reading);

/// A hash of the first few thousand bytes, or 0 if there are none to read. It does not throw.
std::uint64_t sample_hash(const Model& model, TensorId id);

}  // namespace irlens::matching
