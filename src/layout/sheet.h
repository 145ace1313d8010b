#pragma once

#include <vector>

#include "layout/compaction.h"
#include "layout/layers.h"
#include "layout/level.h"
#include "layout/ordering.h"
#include "layout/plan.h"

namespace irlens::layout {

/// What the levels tell each other, and the result.
struct Shared {
  const Problem& problem;
  Layout& layout;
  std::vector<Index> gate_places;  ///< By point: orders a frame's gates, as its surroundings want.
  std::vector<int> gate_offsets;   ///< By point: from the middle of the frame.
  std::vector<Index> self_links;   ///< By box: how many loops it needs room for.
};

constexpr int kLoopSpacing = 12;

/// One level on its way to geometry. The three steps each run over all levels before the next.
class Sheet {
 public:
  /// Outer levels first: orders the lines at each box, and so the gates of inner frames.
  Sheet(const Level& level, OrderedLayers ordered, Shared& shared);
  /// viewer/arrange.js repeats this, and a test holds the two together.
  /// Inner levels first: places everything relative to the frame, which gives that its size.
  void measure();
  /// Outer levels first: writes positions and routes.
  void emit();
  /// In place of those two. Gates are still named by their points.
  LevelPlan plan(std::vector<Index>& items_of_gates) const;

 private:
  struct Band {
    int top = 0;
    int bottom = 0;
  };

  /// The latest point of each line.
  struct Tips {
    std::vector<Index> of_wire;
    std::vector<Index> of_waypoint;
  };

  Index box_of(Index item) const;
  bool is_frame(Index item) const;
  int label_width(Index wire) const;
  int pin_pitch(Index pin) const;
  Extent size_box(Index item);
  void spread_pins(Index item);
  int curve_height(Index rank) const;
  void stack_ranks(int top);
  void fit_frame(const std::vector<Extent>& extents);
  int upper_x(const Segment& s) const { return x_[s.upper] + ports_.at_upper_end(layers_, s); }
  int lower_x(const Segment& s) const { return x_[s.lower] + ports_.at_lower_end(s); }
  void emit_item(Index item, int top, Position origin);
  void emit_gap(Index rank, Position origin, Tips& tips);

  const Level& level_;
  Shared& shared_;
  Layers layers_;
  Order order_;
  Buckets<Index> wires_of_;           ///< By item, left to right.
  Buckets<const Segment*> arrivals_;  ///< By item, left to right; only those that end at a pin.
  PortOffsets ports_;
  std::vector<int> x_;
  std::vector<Band> bands_;
};

}  // namespace irlens::layout
