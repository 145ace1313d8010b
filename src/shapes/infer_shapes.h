#pragma once

#include <array>
#include <optional>

#include "irlens/load.h"
#include "irlens/model.h"

namespace irlens {

/// The model with the options' sizes bound and, for a dialect that has shape rules, with inferred
/// types and a diagnostic for each conflict. A model that `is_restored` from a snapshot has those
/// already, so it changes only if sizes are bound. Throws Error for a size that cannot be bound.
Model with_shapes(Model model, const LoadOptions& options, bool is_restored = false);

/// A copy with inferred types, for a model that was loaded without. Empty if there is nothing to
/// add.
std::optional<Model> with_missing_shapes(const Model& model);

/// Binds sizes in two finished models that are to be compared. One of them may lack a name.
std::array<Model, 2> with_bound_sizes(Model a, Model b, const LoadOptions& options);

}  // namespace irlens
