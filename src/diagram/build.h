#pragma once

#include <memory>

#include "diagram/diagram.h"
#include "diagram/main_view.h"

namespace irlens::diagram {

/// `series` is null, or the one that the picture will be coloured by. Repeated blocks are then
/// drawn as one only where their numbers are equal.
Diagram build(const Model& model, const DrawOptions& options, const Series* series);

class DiagramBuilder;

/// Draws entry graphs with every module and subgraph as a frame, for a reader to fold. Each takes
/// time in proportion to its own size. The view and the options must outlive it.
class ExplorableDiagrams {
 public:
  ExplorableDiagrams(const MainView& view, const DrawOptions& options);
  ~ExplorableDiagrams();
  Diagram of(GraphId graph);

 private:
  std::unique_ptr<DiagramBuilder> builder_;
};

}  // namespace irlens::diagram
