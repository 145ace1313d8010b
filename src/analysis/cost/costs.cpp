#include "analysis/cost/costs.h"

namespace irlens {

Costs::Costs(const Model& counted, const Selection& selected)
    : model(counted), selection(selected), operators(counted) {}

const Workload& Costs::workload() {
  return workload_
             ? *workload_
             : workload_.emplace(model, operators, selection, counted_entries(model, selection));
}

const Statistics& Costs::statistics() {
  return statistics_ ? *statistics_ : statistics_.emplace(*this, Statistics::Depth::nodes);
}

const TrafficCounts& Costs::traffic() {
  return traffic_ ? *traffic_ : traffic_.emplace(model, operators, workload());
}

}  // namespace irlens
