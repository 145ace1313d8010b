#pragma once

#include <cstdint>
#include <vector>

#include "layout/layout.h"

namespace irlens::layout {

/// All of one frame's layout that no size affects. With it, placing boxes again after a frame has
/// been folded or opened takes one pass, over that frame's ancestors alone.
struct LevelPlan {
  struct Item {
    enum class Kind : std::uint8_t { box, entry, exit, waypoint };

    Kind kind = Kind::waypoint;
    Index box = kNone;
    Index column = 0;  ///< Columns are numbered from left to right.
    Index loops = 0;
  };
  /// Those of one item come from left to right.
  struct Wire {
    Index item = 0;
    Index net = 0;
    bool has_label = false;
    bool is_reversed = false;
    Index gate = kNone;  ///< If it comes out of a frame: its item in there.
  };
  struct Segment {
    Index upper = 0;
    Index lower = 0;
    Index wire = 0;
    bool is_straight = false;
    Index place = kNone;  ///< Among those that arrive at `lower`, unless that is a waypoint.
    Index link = kNone;   ///< If the line ends here.
    Index gate = kNone;   ///< If it goes on into a frame: its item in there.
  };

  Index frame = kNone;
  std::vector<Index> rank_widths;
  std::vector<Item> items;  ///< Rank by rank, from left to right.
  std::vector<Wire> wires;
  std::vector<Segment> segments;  ///< In the order of their upper items.
  Index longest_column = 0;
};

/// The top first, and each frame after the one that holds it.
std::vector<LevelPlan> plan_levels(const Problem& problem);

}  // namespace irlens::layout
