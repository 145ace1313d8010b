#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "analysis/weights/deviation.h"
#include "dialects/operators.h"

namespace irlens {

/// A stored weight, read as the real numbers that it stands for.
struct WeightForm {
  Reading reading;
  std::string_view name;
  std::string_view stem;  ///< The name that it had before it was converted.
};

/// Finds the scales and zero points of a model's weights, wherever its format keeps them.
class WeightForms {
 public:
  /// `constants` is from `constant_sources`, and must outlive this object.
  WeightForms(const Model& model, std::span<const ValueId> constants)
      : model_(model), operators_(model), constants_(constants) {}

  /// A weight or constant, with the quantization that its own metadata gives it.
  Reading stored_reading(ValueId id) const;
  /// The weight that an operand is, or is converted from.
  std::optional<WeightForm> behind(ValueId operand, const Node& user) const;
  /// A stored weight as its first user reads it.
  std::optional<Reading> real_numbers_of(ValueId weight) const;
  /// The weight, input or undefined value of that name, or `none`.
  ValueId named(GraphId graph, std::string_view name) const;

 private:
  TensorId tensor_behind(ValueId id) const;
  std::optional<WeightForm> stored(ValueId id) const;
  std::optional<WeightForm> dequantized(const Node& node) const;
  void scale_by_name(WeightForm& form, GraphId graph, const Node& user) const;
  std::optional<WeightForm> unpacked(WeightForm form, const Node& user) const;

  const Model& model_;
  Operators operators_;
  std::span<const ValueId> constants_;
  mutable std::map<std::pair<GraphId, std::string_view>, ValueId> names_;
};

}  // namespace irlens
