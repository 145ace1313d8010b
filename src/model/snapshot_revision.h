#pragma once

#include <cstdint>
#include <string_view>

#include "irlens/model.h"

namespace irlens {

/// Goes up when readers start to keep more of a file, so that diff can tell what an older snapshot
/// lacks from what has changed.
constexpr std::int64_t kSnapshotRevision = 2;
/// Metadata of a model that comes from a snapshot of an earlier revision.
constexpr std::string_view kRevisionKey = "snapshot_revision";

inline std::int64_t revision_of(const Model& model) {
  const auto* revision = find<std::int64_t>(model.info().metadata, kRevisionKey);
  return revision != nullptr ? *revision : kSnapshotRevision;
}

}  // namespace irlens
