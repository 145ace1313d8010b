#pragma once

#include <cstdint>
#include <vector>

#include "layout/layout.h"

namespace irlens::layout {

/// The part of a cluster's layout that does not depend on the sizes of boxes. When a frame is
/// folded or opened, only the coordinates of the clusters around it have to be computed again.
struct ClusterPlan {
  struct Item {
    enum class Kind : std::uint8_t { box, entry, exit, dummy };

    Kind kind = Kind::dummy;
    Index box = kNone;
    Index block = 0;  ///< Blocks are numbered from left to right.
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
    Index place = kNone;  ///< Among those that arrive at `lower`, unless that is a dummy.
    Index link = kNone;   ///< If the line ends here.
    Index gate = kNone;   ///< If it goes on into a frame: its item in there.
  };

  Index frame = kNone;
  std::vector<Index> rank_widths;
  std::vector<Item> items;  ///< Rank by rank, from left to right.
  std::vector<Wire> wires;
  std::vector<Segment> segments;  ///< In the order of their upper items.
  Index longest_block = 0;
};

/// The outermost cluster first, and each frame after the one that holds it.
std::vector<ClusterPlan> plan_clusters(const Problem& problem);

}  // namespace irlens::layout
