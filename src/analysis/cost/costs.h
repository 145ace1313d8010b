#pragma once

#include <optional>

#include "analysis/cost/statistics.h"
#include "analysis/cost/traffic_counts.h"
#include "analysis/cost/workload.h"

namespace irlens {

/// The counts that several series of one selection are made from. Each is made when it is first
/// asked for.
class Costs {
 public:
  Costs(const Model& counted, const Selection& selected);

  const Workload& workload();
  /// With the tallies of the nodes.
  const Statistics& statistics();
  const TrafficCounts& traffic();

  const Model& model;
  const Selection& selection;
  const Operators operators;

 private:
  std::optional<Workload> workload_;
  std::optional<Statistics> statistics_;
  std::optional<TrafficCounts> traffic_;
};

}  // namespace irlens
