#pragma once

#include "irlens/model.h"

namespace irlens {

/// Runs every report on a model. Throws std::logic_error if one of them breaks a promise.
void use_in_every_way(const Model& model);

}  // namespace irlens
