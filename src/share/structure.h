#pragma once

#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

// Finds the values and metadata that are known to be structure, which training does not change. All
// else counts as trained.
namespace irlens::share {

/// Whether metadata of this name holds only names, places and sizes.
bool is_structural_metadata(std::string_view name);

/// Whether it is of a type that shapes, axes and flags have.
bool holds_integers(const Type& type);

/// Indexed by ValueId: whether the value holds integers or flags that are used only as structure,
/// perhaps after some arithmetic. Examples are a reshape's shape, a slice's ends and a
/// convolution's strides.
std::vector<bool> structural_values(const Model& model, const Operators& operators);

}  // namespace irlens::share
