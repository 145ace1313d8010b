#pragma once

#include "irlens/model.h"

namespace irlens {

/// Whether an input that is a weight too can be fed by the caller, with the weight as its default.
bool has_default_inputs(const Model& model);

}  // namespace irlens
