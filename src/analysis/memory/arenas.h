#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/memory/lifetimes.h"

namespace irlens {

/// How full an arena of the file's memory plan gets.
struct ArenaUse {
  std::size_t number = 0;
  std::uint64_t bytes = 0;
  std::uint64_t live_bytes = 0;  ///< The most that is live in it at once.

  /// To alignment, and to gaps that the planner could not fill.
  std::uint64_t lost_bytes() const { return bytes > live_bytes ? bytes - live_bytes : 0; }
};

/// Empty unless the lifetimes follow a plan.
std::vector<ArenaUse> arena_uses(const Model& model, const Lifetimes& lifetimes);

}  // namespace irlens
