#pragma once

#include <span>
#include <vector>

#include "diagram/diagram.h"

namespace irlens::diagram {

/// Colours boxes by where their nodes run. It does nothing for a model that is not partitioned.
class PlacementStyle {
 public:
  explicit PlacementStyle(const Model& model);

  bool is_in_use() const { return !tints_.empty(); }
  Tint tint_of(NodeId id) const { return tints_[row(id)]; }
  void apply(Box& box, NodeId id) const;
  void apply_to_folded(Box& box, std::span<const NodeId> nodes) const;

 private:
  const Model& model_;
  std::vector<Tint> tints_;  // By node.
};

}  // namespace irlens::diagram
