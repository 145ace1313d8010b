#pragma once

#include <vector>

#include "layout/layout.h"

namespace irlens::layout {

/// A box, or a gate: the place where a net passes through the top or bottom of the frame.
struct Vertex {
  enum class Kind : std::uint8_t { box, entry, exit };

  Kind kind = Kind::box;
  Index id = 0;  ///< The box, or the gate's point.
};

/// The part of a net that lies directly in one frame.
struct Wire {
  Index source = 0;   ///< A vertex.
  Index start = 0;    ///< A point.
  Index net = kNone;  ///< Set on the wire that carries the net's label.
  Index owner = 0;    ///< The net, on all of its wires.
  bool is_reversed = false;
};

struct Pin {
  Index wire = 0;
  Index target = 0;    ///< A vertex.
  Index end = 0;       ///< A point.
  Index link = kNone;  ///< `kNone` where the line goes on through a gate.
};

/// What lies directly in one frame, or in none: an acyclic graph. A frame inside it is one vertex,
/// whose pins and wires share their points with the gates of its own level.
struct Level {
  Index frame = kNone;
  std::vector<Vertex> vertices;
  std::vector<Wire> wires;
  std::vector<Pin> pins;
};

struct Levels {
  std::vector<Level> levels;  ///< Each after the one that holds it.
  std::vector<Route> routes;
  std::vector<Index> self_links;  ///< These have no route yet.
  Index point_count = 0;
};

/// Cuts nets at frame borders, and turns around one link of each cycle.
Levels split_into_levels(const Problem& problem);

}  // namespace irlens::layout
