#pragma once

#include <vector>

#include "irlens/model.h"

namespace irlens {

/// A scope for every node. Optimizers drop the scope of the nodes that they make, so those take it
/// from their users, or else from their producers or the node that they are inside.
std::vector<ScopeId> effective_scopes(const Model& model);

}  // namespace irlens
