#pragma once

#include <array>
#include <optional>
#include <vector>

#include "match/matching.h"

namespace irlens::matching {

/// Branches that differ only in the values of their weights may have been paired crosswise. This
/// hashes each node with everything upstream and downstream of it. It returns the hashes, for
/// another `match_models`, only if both models have the same ones and `matching` contradicts them.
std::optional<ContentHashes> hashes_for_rematch(const Matching& matching, bool reads_weights);

}  // namespace irlens::matching
