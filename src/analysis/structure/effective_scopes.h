#pragma once

#include <vector>

#include "irlens/model.h"

namespace irlens {

/// A scope for every node. Optimizers drop the scope of the nodes that they make, so those take it
/// from their users, or else from their producers or the node that they are inside.
std::vector<ScopeId> effective_scopes(const Model& model);

/// Whether the node is in a module only by that inference, or by discovery. Reports mark such
/// nodes.
inline bool is_guessed(const Model& model, const std::vector<ScopeId>& scopes, NodeId id) {
  return (model[id].scope == ScopeId::none && scopes[row(id)] != ScopeId::root) ||
         model[scopes[row(id)]].is_discovered();
}

}  // namespace irlens
