#pragma once

#include <cstddef>

#include "irlens/model.h"
#include "model/stages.h"

namespace irlens {

/// A copy of that stage in which the node says which pass made it, and what each later one did to
/// it. Damaged stages are passed over, and named.
Model with_history(Stages& stages, std::size_t stage, NodeId node);

}  // namespace irlens
