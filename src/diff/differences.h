#pragma once

#include "diff/matching.h"
#include "irlens/diff.h"

namespace irlens::matching {

/// What differs within a group.
Pair compare_group(const Matching& matching, const Group& group, const DiffOptions& options);

std::vector<Difference> compare_ports(const Matching& matching, GraphId a, GraphId b,
                                      const DiffOptions& options);

}  // namespace irlens::matching
