#pragma once

#include <optional>

#include "layout/ordering.h"

namespace irlens::layout {

/// Gives each pin of a small wire with crossings a trunk of its own, beside the shared one that it
/// had. Empty if there is no such wire.
std::optional<OrderedLayers> split_crossed_trunks(const Cluster& cluster,
                                                  const OrderedLayers& before);

/// Puts a pin back on a longer trunk of its wire where they end up side by side.
OrderedLayers merge_adjacent_trunks(const Cluster& cluster, const OrderedLayers& before);

}  // namespace irlens::layout
