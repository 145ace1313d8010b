#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "irlens/model.h"

namespace irlens::matching {

/// For lists of different lengths whose order is kept, as when a compiler inserts an input. Gives
/// the index of each first port's partner, or kUnmatched.
std::vector<std::uint32_t> align_ports(const std::array<const Model*, 2>& models,
                                       const std::array<std::span<const Port>, 2>& ports);

}  // namespace irlens::matching
