#pragma once

#include "irlens/model.h"

namespace irlens {

/// Throws Error unless the tables keep the invariants that all other code assumes. It is for tables
/// that are read unchanged from outside, as a snapshot's are, and whose ids are known to be in
/// range. Call it before Builder::finish.
void check_consistency(const Model& model);

}  // namespace irlens
