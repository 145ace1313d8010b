#pragma once

#include <vector>

#include "dialects/shapes/inferred.h"
#include "irlens/model.h"
#include "shapes/input_sizes.h"

namespace irlens::shapes {

/// Says what holds of the types in a TFLite file. Its runtime computes every shape anew from the
/// inputs', so behind an input that can be resized the stated sizes are only an example. Converters
/// mark most sizes that change, but may state a plain 1 for one, or a scalar for an unknown rank.
class ExampleSizes {
 public:
  ExampleSizes(const Model& model, const InputSizes& inputs);

  /// The stated type without the sizes that may be wrong. Its dims last until the next call.
  Type trusted(const Value& value);
  /// Fills the gaps in an inferred type.
  void complete(dialects::Inferred& inferred, const Value& value);

 private:
  bool follows_resizing(const Value& value) const;

  const Model& model_;
  const InputSizes& inputs_;
  std::vector<bool> follows_resizing_;
  std::vector<Dim> dims_;
};

/// Whether an input of an entry graph has a size that is not a number.
bool has_dynamic_input(const Model& model);

}  // namespace irlens::shapes
