#pragma once

#include <optional>

#include "irlens/explain.h"
#include "irlens/model.h"
#include "model/metadata_keys.h"

namespace irlens {

/// Whether this metadata marks the node, value or graph at which a failure bundle's error arose.
inline bool is_failure_site(Attributes metadata) {
  return find<bool>(metadata, keys::kFailureSite) != nullptr;
}

std::optional<Subject> find_failure_site(const Model& model);

}  // namespace irlens
