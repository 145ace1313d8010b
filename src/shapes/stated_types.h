#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "dialects/shapes/inferred.h"
#include "irlens/model.h"
#include "shapes/example_sizes.h"
#include "shapes/input_sizes.h"

namespace irlens::shapes {

inline bool is_entry_input(const Model& model, const Value& value) {
  return value.kind == Value::Kind::input && model[value.graph].role == Graph::Role::entry;
}

/// Whether the value's type is a premise of inference, and not a result.
inline bool is_given_by_caller(const Model& model, const Value& value) {
  return value.tensor != TensorId::none || is_entry_input(model, value);
}

/// Brings the types that a file states together with those that inference finds.
class StatedTypes {
 public:
  struct Mismatch {
    std::string message;
    bool is_certain = true;  ///< False if the two agree for some values of the symbols.
  };

  /// `examples` is for a format whose stated sizes may be out of date without being a fault.
  explicit StatedTypes(InputSizes& inputs, ExampleSizes* examples = nullptr)
      : inputs_(inputs), examples_(examples) {}

  /// Fills the gaps in an inferred type from what the file states. Where the two disagree, the
  /// inferred one stays, since that is what a run gives.
  std::optional<Mismatch> complete(dialects::Inferred& inferred, const Value& value);

  /// The size that a file's dimension stands for. Unknown for an invented name such as `unk__12`.
  Size size_of(const Dim& dim);
  dialects::Inferred inferred_from(const Type& type);

 private:
  InputSizes& inputs_;
  ExampleSizes* examples_;
  std::unordered_map<std::string_view, Size> sizes_by_text_;
};

/// `float32[batch,3]`
std::string to_string(const dialects::Inferred& inferred);

}  // namespace irlens::shapes
