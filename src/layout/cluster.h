#pragma once

#include <vector>

#include "layout/layout.h"

namespace irlens::layout {

/// A box, or a gate. A gate is a port on the cluster's border (a hierarchical port), where a net
/// enters through the top of the frame or exits through its bottom.
struct Vertex {
  enum class Kind : std::uint8_t { box, entry, exit };

  Kind kind = Kind::box;
  Index id = 0;  ///< The box, or the gate's point.
};

/// The part of a net that lies directly in one frame.
struct Wire {
  Index source = 0;            ///< A vertex.
  Index start = 0;             ///< A point.
  Index labelled_net = kNone;  ///< Set only on the wire that carries the net's label.
  Index net = 0;
  bool is_reversed = false;
};

/// Where a wire ends at one of its targets.
struct Pin {
  Index wire = 0;
  Index target = 0;    ///< A vertex.
  Index end = 0;       ///< A point.
  Index link = kNone;  ///< `kNone` where the line goes on through a gate.
};

/// The acyclic graph of what lies directly in one frame, or outside all frames. An inner frame is
/// one vertex here. Its pins and wires share their points with the gates of its own cluster.
struct Cluster {
  Index frame = kNone;
  std::vector<Vertex> vertices;
  std::vector<Wire> wires;
  std::vector<Pin> pins;
};

struct Clusters {
  std::vector<Cluster> clusters;  ///< Each after the one that holds it.
  std::vector<Route> routes;
  std::vector<Index> self_links;  ///< These have no route yet.
  Index point_count = 0;
};

/// Cuts nets at frame borders, and reverses one link of each cycle.
Clusters split_into_clusters(const Problem& problem);

}  // namespace irlens::layout
