#pragma once

#include <cstdint>
#include <vector>

#include "layout/layers.h"

namespace irlens::layout {

class CrossingCounter {
 public:
  explicit CrossingCounter(const Layers& layers) : layers_(layers) {}

  /// The crossings between a rank, in one order, and the next rank, in another.
  std::uint64_t count(Index rank, const Order& upper, const Order& lower);

 private:
  const Layers& layers_;
  std::vector<Index> tree_;
};

/// Sets the flag of both ends of every segment that crosses another, and clears the rest.
void mark_crossed(const Layers& layers, const Order& order, std::vector<std::uint8_t>& crossed);

}  // namespace irlens::layout
