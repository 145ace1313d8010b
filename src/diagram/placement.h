#pragma once

#include <span>
#include <vector>

#include "diagram/diagram.h"

namespace irlens::diagram {

/// Colours boxes by where their nodes run. It does nothing for a model that is not partitioned.
class PlacementStyle {
 public:
  explicit PlacementStyle(const Model& model);

  void apply(Box& box, NodeId id) const;
  void apply_to_folded(Box& box, std::span<const NodeId> nodes) const;

 private:
  const Model& model_;
  std::vector<Tint> tints_;  // By node.
};

}  // namespace irlens::diagram
