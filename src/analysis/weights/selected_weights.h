#pragma once

#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// The weights and constants in view that the selected nodes read or yield, in file order. Without
/// a selection, also those that nothing reads.
std::vector<ValueId> selected_weights(const Model& model, const Selection& selection);

}  // namespace irlens
