#pragma once

#include <optional>

#include "irlens/model.h"

namespace irlens {

/// A copy in which the large graphs that name no modules have groups in their place: repeated
/// layers, residual blocks, stages. Nodes keep their ids. Empty if there is no such graph.
std::optional<Model> with_discovered_modules(const Model& model);

}  // namespace irlens
