#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/builder.h"

// A TOSA file with its enum values turned into names, as in its JSON form. Types, attributes and
// data are the builder's copies; other text points into the file.
namespace irlens::tosa {

struct Version {
  std::int64_t major = -1;
  std::int64_t minor = -1;
  std::int64_t patch = -1;
  bool is_draft = true;

  /// `1.1.0 draft`
  std::string text() const;
};

struct Declared {
  std::string_view name;
  Type type;
  bool has_data = false;
  TensorData data;
  bool is_variable = false;
  Attributes metadata;
};

struct Operator {
  std::string_view op;
  std::vector<Attribute> attributes;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  std::string_view location;
  bool has_unread_attributes = false;
};

struct Block {
  std::string_view region;
  std::string_view name;
  std::vector<Operator> operators;
  std::vector<Declared> values;
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
};

struct Document {
  Version version;
  std::string producer;
  std::vector<Block> blocks;
};

/// `unknown` for a name that irlens does not know. A shape is a row of int64.
ElementType element_named(std::string_view name);

/// Writers pad a tensor's data with zeros, mostly to a multiple of 8 bytes.
std::string_view without_padding(std::string_view data, const Type& type);

/// The type of a block-scaled tensor's scales, as one row. `element` must be a copy.
Type scales_type(Builder& builder, const Type& scaled, std::string_view element,
                 std::int64_t block_size);

/// How a block-scaled tensor is scaled. Only a constant has `scales`.
Attributes block_scaling(Builder& builder, const Type& type, std::int64_t block_size,
                         const std::optional<TensorData>& scales);

/// Adds each block that no operator refers to as a graph with this role, and the other blocks as
/// subgraphs of their operators.
std::vector<GraphId> add_graphs(Builder& builder, const Document& document, Graph::Role role);

}  // namespace irlens::tosa
