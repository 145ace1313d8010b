#pragma once

#include <map>
#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

struct OrderedLayers {
  Layers layers;
  Order order;
};

/// Ranks levels and orders them for few crossings. Repeated blocks are worked out once.
class LevelOrderer {
 public:
  /// `gate_places` has a key for each gate's point, which fixes its order among the level's gates.
  OrderedLayers order(const Level& level, const std::vector<Index>& gate_places);

 private:
  std::map<std::vector<Index>, OrderedLayers> known_;
};

}  // namespace irlens::layout
