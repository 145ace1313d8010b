#pragma once

#include <cstddef>

#include "dialects/shapes/shape_call.h"

// The tables of ONNX's shape rules, and the rules that ONNX Runtime's operators share with them.
namespace irlens::dialects::onnx_rules {

extern const ShapeTable kElementwise;
extern const ShapeTable kGenerators;
extern const ShapeTable kIndexing;
extern const ShapeTable kLayers;
extern const ShapeTable kLayout;
extern const ShapeTable kReductions;
extern const ShapeTable kSequences;
extern const ShapeTable kSignals;
extern const ShapeTable kWindows;
extern const ShapeTable kMl;
extern const ShapeTable kOrtTransformers;
extern const ShapeTable kOrtOthers;
extern const ShapeTable kOrtNchwc;
extern const ShapeTable kOrtNhwc;

void same_shape(ShapeCall& call);
/// Broadcasts the operands `first`, `first + stride` and so on, `count` of them.
void broadcast_operands(ShapeCall& call, std::size_t first, std::size_t stride, std::size_t count);

/// NumPy's `matmul`.
void set_matrix_product(ShapeCall& call, const Inferred& a, const Inferred& b);
void set_gemm(ShapeCall& call, const Inferred& b);
/// Gives the first result the first operand's shape, with another size on the last axis.
void set_last_dim(ShapeCall& call, const Size& size);
void recurrent_layer(ShapeCall& call);
void dropout(ShapeCall& call);
void layer_normalization(ShapeCall& call);

enum class Channels : bool { first, last };
void set_convolution(ShapeCall& call, const Inferred& weights, Channels channels);
void set_transposed_convolution(ShapeCall& call, const Inferred& weights, Channels channels,
                                const std::optional<Sizes>& pads);
void set_pool(ShapeCall& call, Channels channels);
void set_global_pool(ShapeCall& call, Channels channels);
void grid_sample(ShapeCall& call);

void set_concat(ShapeCall& call, const std::vector<const Inferred*>& parts, std::int64_t axis);
/// Without axes it cuts the first ones, and without steps it takes every element.
void set_slice(ShapeCall& call, const std::optional<Sizes>& starts,
               const std::optional<Sizes>& ends, std::optional<Integers> axes,
               std::optional<Sizes> steps);
void set_gather(ShapeCall& call, std::int64_t axis);
void set_reduced(ShapeCall& call, const std::optional<Integers>& axes);
void set_unsqueezed(ShapeCall& call, const std::optional<Integers>& axes);
void gather_nd(ShapeCall& call);
void pad(ShapeCall& call);
void range(ShapeCall& call);

/// For each element of a small tensor of shape `to`, in row-major order, the index of the element
/// that it is broadcast from in one of shape `from`.
std::vector<std::size_t> broadcast_indices(const Sizes& from, const Sizes& to);
/// The same for a strided view of a tensor. Strides and the offset count elements.
std::vector<std::size_t> strided_indices(const Sizes& dims, const Integers& strides,
                                         std::int64_t offset = 0);
Integers row_major_strides(const Sizes& dims);
/// Sets the first result's elements to those of an operand at these indices.
void copy_elements(ShapeCall& call, const Elements& from, const std::vector<std::size_t>& indices);

}  // namespace irlens::dialects::onnx_rules
