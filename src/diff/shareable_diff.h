#pragma once

#include <optional>

#include "irlens/diff.h"
#include "share/shareable.h"

namespace irlens {

struct ShareableDiff {
  Diff diff;
  std::optional<Model> filtered_second;  ///< The facts of `diff` may refer to it.
};

/// The same changes, without any value that the filter removes from the models. `filtered_first`
/// is the first model after that filter, and must outlive the result.
ShareableDiff shareable_diff(const Diff& whole, const Model& filtered_first, share::Filter& filter);

}  // namespace irlens
