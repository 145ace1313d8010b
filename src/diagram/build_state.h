#pragma once

#include <map>
#include <optional>
#include <vector>

#include "analysis/structure/bindings.h"
#include "diagram/diagram.h"
#include "diagram/labels.h"

namespace irlens::diagram {

/// One graph to draw, and where.
struct GraphJob {
  GraphId graph = GraphId::none;
  Index frame = kNone;
  unsigned nesting = 0;
  Bindings bindings;
  std::optional<unsigned> depth;      ///< The levels still to open, if the user chose.
  NodeId in_place_of = NodeId::none;  ///< The delegate call, if its frame stands where it would.
};

/// Where a node is in the diagram.
struct NodeLocation {
  Index box = kNone;
  /// The outermost repeat or folded box that it is in, by a number that is the same for all nodes
  /// in it. In a diagram that can be explored, the frame of the outermost repeated block.
  Index block = kNone;
  /// In a later block of an open repeat: the repeat, and the node that is drawn in its place.
  Index repeat = kNone;
  NodeId stand_in = NodeId::none;
  Index place = kNone;  ///< In the graph's outline.
};

/// The places of an open repeat's nodes in the outline.
struct PlaceRange {
  Index begin = 0;
  Index end = 0;
};

/// The boxes of a payload's inputs and outputs, at which the lines of its call end and start.
struct PayloadPorts {
  std::vector<Index> inputs;
  std::vector<Index> outputs;
};

/// What the graphs of one diagram share while they are drawn, one after another.
struct BuildState {
  BuildState(const MainView& drawn, const DrawOptions& chosen)
      : view(drawn),
        model(drawn.model()),
        options(chosen),
        labeller(drawn),
        locations(model.nodes().size()),
        nets(model.values().size(), kNone) {}

  const MainView& view;
  const Model& model;
  const DrawOptions& options;
  bool is_explorable = false;
  Labeller labeller;
  Diagram diagram;
  std::map<NodeId, PayloadPorts> payloads;  ///< By call.
  // These describe only the graph that is being drawn, as a function may be drawn several times.
  std::vector<NodeLocation> locations;  ///< By node.
  std::vector<Index> nets;              ///< By value.
  std::vector<PlaceRange> repeats;
};

}  // namespace irlens::diagram
