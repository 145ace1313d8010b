#pragma once

#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens {

/// What the program changes in place. Both lists are indexed by ValueId.
struct WrittenValues {
  WrittenValues(const Model& model, const Operators& operators);

  /// Whether a node writes the value or a view of it, or a result is stored back into it.
  std::vector<bool> is_written;
  /// The weight, state or input that a result is stored back into, or `none`.
  std::vector<ValueId> target;
};

}  // namespace irlens
