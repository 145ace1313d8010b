#pragma once

#include <optional>
#include <string>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

/// In milliseconds for one run, if a profile has given the node a time.
std::optional<double> node_time(const Node& node);

/// Empty if none of them has a time.
std::optional<double> total_time(const Model& model, std::span<const NodeId> nodes);

/// `0.0614 ms`
std::string time_text(double milliseconds);

struct Timing {
  Timing(const Model& model, const Selection& selection);

  /// Of the whole model's time, such as `5.6%`.
  std::string share_text(double milliseconds) const;

  double whole_ms = 0;  ///< Of all the graphs in view.
  double selected_ms = 0;
  std::vector<NodeId> slowest;  ///< The selected nodes that have a time, slowest first.
};

}  // namespace irlens
