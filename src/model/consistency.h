#pragma once

#include "irlens/model.h"

namespace irlens {

/// Throws Error unless the tables fit together as all other code assumes. It is for tables that
/// come from outside as they are; their ids must be in range. Call it before Builder::finish.
void check_consistency(const Model& model);

}  // namespace irlens
