#pragma once

#include <string>
#include <vector>

#include "irlens/diff.h"

namespace irlens::diffing {

/// For each series that both models have: its totals, and the nodes whose figures changed most.
/// With `all_nodes`, every node whose figure changed or may have.
std::vector<std::string> series_lines(const Diff& diff, bool all_nodes);

}  // namespace irlens::diffing
