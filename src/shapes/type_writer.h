#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <unordered_map>

#include "dialects/shapes/inferred.h"
#include "model/builder.h"
#include "shapes/stated_types.h"

namespace irlens::shapes {

/// Turns what inference found into a model's types. Equal shapes and expressions share storage.
class TypeWriter {
 public:
  TypeWriter(Builder& builder, StatedTypes& stated, const InputSizes& inputs)
      : builder_(builder), stated_(stated), inputs_(inputs) {}

  /// Keeps the file's own words wherever they say the same, or all that is known.
  Type merged(const dialects::Inferred& inferred, const Type& stated);

 private:
  Dim merged(const Size& size, const Dim& stated);
  std::span<const Dim> stored(const std::vector<Dim>& dims);

  Builder& builder_;
  StatedTypes& stated_;
  const InputSizes& inputs_;
  std::vector<Dim> dims_;
  std::unordered_map<Size, std::string_view, SizeHash> texts_;
  std::unordered_map<std::size_t, std::span<const Dim>> shapes_by_hash_;
};

/// Whether a type that `merged` returned is the stated one.
bool is_unchanged(const Type& merged, const Type& stated);

}  // namespace irlens::shapes
