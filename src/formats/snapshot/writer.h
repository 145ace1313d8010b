#pragma once

#include <string>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens::snapshot_format {

/// The snapshot holds the small tensors that are in memory, or with `weights` all that can be read.
std::string write(const Model& model, const Selection& selection, bool weights);

}  // namespace irlens::snapshot_format
