#pragma once

#include <cstdint>

#include "match/matching.h"

// Tells a compiler's work from an edit, by what a match of operators' names left unexplained.
namespace irlens::matching {

enum class Signs : std::uint8_t {
  none,
  weak,  ///< Something looks fused. The matcher of lowerings is used if it explains more.
  strong,
};

/// The groups from `first_group` on are that match.
Signs signs_of_lowering(const Matching& matching, const GraphPair& graphs,
                        std::uint32_t first_group);

/// The operators of the first model's graph that have no sure counterpart and were not folded.
std::size_t count_unexplained(const Matching& matching, GraphId graph);

}  // namespace irlens::matching
