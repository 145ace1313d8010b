#pragma once

#include <optional>

#include "irlens/explain.h"
#include "irlens/model.h"
#include "model/metadata_keys.h"

namespace irlens {

/// Whether this metadata is that of what a failure bundle blames.
inline bool is_failure_site(Attributes metadata) {
  return find<bool>(metadata, keys::kFailureSite) != nullptr;
}

std::optional<Subject> find_failure_site(const Model& model);

}  // namespace irlens
