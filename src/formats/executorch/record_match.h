#pragma once

#include <string>

#include "formats/executorch/record_steps.h"

namespace irlens::executorch {

/// Why the method cannot have been made from this edge graph, or empty if it can. No id ties a
/// record to its program, so this looks for differences that no meaning-preserving pass would
/// cause.
std::string find_mismatch(const Model& model, GraphId method, NodeId first, const Handles& handles,
                          const Json& edge_program);

}  // namespace irlens::executorch
