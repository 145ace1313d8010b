#pragma once

#include <optional>
#include <vector>

#include "analysis/cost/gap.h"
#include "analysis/cost/workload.h"

namespace irlens {

/// The bytes that some nodes move in one run of the model.
struct Traffic {
  Amount read;
  Amount written;
  /// The work that is done for those bytes. That of a fusion's nodes is with the fusion.
  Amount macs;

  void add(const Traffic& more);
  bool is_zero() const { return read.is_zero() && written.is_zero() && macs.is_zero(); }
  bool is_exact() const { return read.is_exact && written.is_exact && macs.is_exact; }
  double bytes() const;
  /// MACs for each byte read or written. Empty unless all three are exact and something moves.
  std::optional<double> intensity() const;
};

/// The traffic of each node that a workload includes, over all its runs.
struct TrafficCounts {
  TrafficCounts(const Model& model, const Operators& operators, const Workload& work);

  /// By NodeId. A function's traffic belongs to its calls.
  std::vector<Traffic> nodes;
  /// Why some bytes are not exact. A part of the file that was not read is not among them.
  std::vector<Gap> gaps;
};

}  // namespace irlens
