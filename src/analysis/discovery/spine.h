#pragma once

#include <span>
#include <vector>

#include "analysis/discovery/main_flow.h"

namespace irlens::discovery {

/// Positions on a spine, both included.
struct Range {
  Index first = kNone;
  Index last = 0;

  bool is_empty() const { return first > last; }
  bool holds(Range inner) const { return first <= inner.first && inner.last <= last; }
  Index length() const { return last - first + 1; }
};

/// The path through some steps that has the most work on it, and where the others lie beside it.
/// A position that no bypass leads around is a dominator, so ranges between two such positions are
/// regions with a single entry and a single exit.
struct Spine {
  /// `members` are in topological order. `scratch` has kNone for each step, and is left so.
  Spine(const MainFlow& flow, std::span<const Index> members, std::vector<Index>& scratch);

  /// Of the positions and of the branches that end at them.
  Contents contents(Range range) const { return sums[range.last + 1] - sums[range.first]; }

  std::vector<Index> steps;  ///< By position.
  /// From where a value leaves the spine to where it last comes back, in the order of the former.
  /// Masks and other values that many layers share are left out.
  std::vector<Range> bypasses;
  struct Branch {
    Index step = 0;
    Range home;   ///< The positions that it belongs with. It may be empty.
    Range slack;  ///< From after all that it depends on, to the first that depends on it.
  };
  std::vector<Branch> beside;  ///< The other members.
  std::vector<Contents> sums;  ///< Of all before each position.
};

}  // namespace irlens::discovery
