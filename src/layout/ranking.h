#pragma once

#include <vector>

#include "layout/cluster.h"

namespace irlens::layout {

/// A rank for each vertex, so that every pin points down and wires are short. Entries have the
/// first rank to themselves, and exits the last.
std::vector<Index> assign_ranks(const Cluster& cluster);

/// For each wire, the rank of its lowest pin.
std::vector<Index> wire_ends(const Cluster& cluster, const std::vector<Index>& ranks);

}  // namespace irlens::layout
