#pragma once

#include <array>
#include <optional>
#include <vector>

#include "match/matching.h"

namespace irlens::matching {

/// Branches that only their weights tell apart may have been paired crosswise. This gives each node
/// a hash of all that it computes and all that reads it, but only if both models have the same
/// hashes, and the match pairs nodes whose hashes differ.
std::optional<ContentHashes> hashes_against(const Matching& matching, bool reads_weights);

}  // namespace irlens::matching
