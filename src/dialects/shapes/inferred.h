#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dialects/shapes/element.h"
#include "irlens/model.h"
#include "model/size.h"

namespace irlens::dialects {

/// Tensors with more elements than this are not followed by value. Floating-point ones are rarely
/// about sizes unless they are tiny.
constexpr std::size_t kMaxFollowedIntegers = 256;
constexpr std::size_t kMaxFollowedReals = 16;

/// The elements `start`, `start + step` and so on, in row-major order. It describes the results of
/// Range and of ConstantOfShape, whose length may be symbolic.
struct Progression {
  Size start;
  Size step;

  bool operator==(const Progression&) const = default;
};

struct Contents;

/// What inference knows about one value.
struct Inferred {
  static Inferred tensor(ElementType element) { return {Type::Kind::tensor, element}; }
  static Inferred tensor(ElementType element, Sizes dims) {
    return {
        .kind = Type::Kind::tensor, .element = element, .is_ranked = true, .dims = std::move(dims)};
  }
  static Inferred of_tensor(const Model& model, TensorId id);
  /// A sequence of exactly these items, which must not be empty.
  static Inferred sequence(std::vector<Inferred> items);
  /// A sequence, optional or map of items that are all like this one.
  static Inferred container(Type::Kind kind, Inferred item, Size length = {});

  std::int64_t rank() const { return std::ssize(dims); }
  /// A negative axis counts from the end. Unknown if there is no such axis.
  Size dim(std::int64_t axis) const;
  Size element_count() const { return is_ranked ? product(dims) : Size(); }
  bool has_all_sizes() const;
  /// Whether it is small enough to be followed by value.
  bool is_small() const;
  /// The same without what is known about its elements.
  Inferred type() const;

  Type::Kind kind = Type::Kind::unknown;
  ElementType element = ElementType::unknown;
  bool is_ranked = false;
  /// Whether its elements depend on those of the model's inputs, or on chance.
  bool depends_on_data = false;
  Sizes dims;

  // At most one of these three is set at first. ShapeCall::elements turns the others into a list.
  TensorId stored = TensorId::none;
  std::optional<Progression> progression;
  std::optional<Elements> elements;

  std::shared_ptr<const Contents> contents;
};

/// What a sequence, an optional or a map holds.
struct Contents {
  Inferred item;                ///< What is true of every item.
  Size length;                  ///< For an optional, 0 or 1.
  std::vector<Inferred> items;  ///< Each item of a sequence, or empty if they are not known.
};

/// The elements of a small tensor. Missing if the model does not have them.
std::optional<Elements> stored_elements(const Model& model, TensorId id);

/// What is true of both types. Sizes that differ are unknown.
Inferred common_type(const Inferred& a, const Inferred& b);

}  // namespace irlens::dialects
