#pragma once

#include <map>
#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

struct OrderedLayers {
  Layers layers;
  Order order;
};

/// Ranks clusters and orders them for few crossings. Clusters of the same structure, such as a
/// transformer's layers, are computed once.
class ClusterOrderer {
 public:
  /// `gate_places` has a sort key for each gate's point, which fixes the order of the gates.
  OrderedLayers order(const Cluster& cluster, const std::vector<Index>& gate_places);

 private:
  std::map<std::vector<Index>, OrderedLayers> known_;
};

}  // namespace irlens::layout
