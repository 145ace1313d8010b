#pragma once

#include <vector>

#include "irlens/model.h"

namespace irlens {

/// By GraphId: the chosen entry graphs, and every graph that they can run.
std::vector<bool> reachable_graphs(const Model& model);

}  // namespace irlens
