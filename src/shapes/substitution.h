#pragma once

#include "irlens/load.h"
#include "irlens/model.h"
#include "shapes/input_sizes.h"

namespace irlens::shapes {

/// Binds the symbols of a file that states every size, some of them as expressions such as
/// `2*s0 + 1`, and adds them to `names`. Throws Error for sizes that the file does not allow.
Model with_numbers_substituted(Model model, const LoadOptions& options, SizeNames& names);

}  // namespace irlens::shapes
