#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/buckets.h"

namespace irlens {

/// Is given the vertices of a cycle, each one a predecessor of the one before it.
using CycleHandler = std::function<void(std::span<const std::uint32_t>)>;

/// Every vertex after its predecessors, except along one edge of each cycle. An order that is
/// already topological is kept.
std::vector<std::uint32_t> topological_order(const Buckets<std::uint32_t>& predecessors,
                                             const CycleHandler& on_cycle = nullptr);

}  // namespace irlens
