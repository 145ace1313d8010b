#pragma once

#include <vector>

#include "layout/cluster.h"
#include "layout/compaction.h"
#include "layout/layers.h"
#include "layout/ordering.h"
#include "layout/plan.h"

namespace irlens::layout {

/// The data that passes between a cluster and the one around it, and the result.
struct SharedState {
  const Problem& problem;
  Layout& layout;
  std::vector<Index> gate_places;  ///< By point: a gate's sort key, set by the outer cluster.
  std::vector<int> gate_offsets;   ///< By point: from the middle of the frame.
  std::vector<Index> self_links;   ///< By box: how many loops it needs room for.
};

constexpr int kLoopSpacing = 12;

/// Computes the geometry of one cluster in three steps: the constructor, `measure` and `emit`. Each
/// step runs for all clusters before the next one starts.
class ClusterLayout {
 public:
  /// Outer clusters first: orders the lines at each box, and so the gates of inner frames.
  ClusterLayout(const Cluster& cluster, OrderedLayers ordered, SharedState& shared);
  /// Inner clusters first: places everything relative to the frame, which gives that its size.
  void measure();
  /// Outer clusters first: writes positions and routes.
  void emit();
  /// For the page, in place of `measure` and `emit`. Gates are still identified by their points.
  ClusterPlan plan(std::vector<Index>& items_of_gates) const;

 private:
  struct Band {
    int top = 0;
    int bottom = 0;
  };

  /// The latest point of each line.
  struct LineEnds {
    std::vector<Index> of_wire;
    std::vector<Index> of_dummy;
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
  void emit_gap(Index rank, Position origin, LineEnds& ends);

  const Cluster& cluster_;
  SharedState& shared_;
  Layers layers_;
  Order order_;
  Buckets<Index> wires_of_;           ///< By item, left to right.
  Buckets<const Segment*> arrivals_;  ///< By item, left to right; only those that end at a pin.
  PortOffsets ports_;
  std::vector<int> x_;
  std::vector<Band> bands_;
};

}  // namespace irlens::layout
