// Bytes read, bytes written and arithmetic intensity as series.

#include <algorithm>

#include "analysis/cost/costs.h"
#include "analysis/cost/measurements.h"
#include "model/dataflow.h"
#include "model/series.h"

namespace irlens {
namespace {

Figure figure_of_bytes(const Amount& bytes) {
  Figure figure{.is_partial = !bytes.is_exact};
  if (bytes.known > 0 || bytes.is_exact) figure.number = static_cast<double>(bytes.known);
  return figure;
}

void fill_from_traffic(Series& series, Costs& costs, Figure (*figure_of)(const Traffic&)) {
  const Model& model = costs.model;
  const Workload& workload = costs.workload();
  const TrafficCounts& traffic = costs.traffic();
  for (const NodeId id : node_ids(model)) {
    const Traffic& own = traffic.nodes[row(id)];
    const bool is_counted = workload.includes(id) && !model[id].is_implied &&
                            workload.layer(model[id].graph) != Workload::Layer::function;
    if (is_counted || !own.is_zero()) series.nodes[row(id)] = figure_of(own);
  }
  if (std::ranges::any_of(series.nodes, &Figure::is_partial)) {
    for (const Gap& gap : traffic.gaps) series.gaps.push_back(to_string(model, gap));
  }
  if (!workload.has_unread_part()) return;
  series.unassigned.push_back({"(not read)", {.is_partial = true}});
  series.gaps.push_back(to_string(model, {.cause = Gap::Cause::unread}));
}

}  // namespace

void fill_bytes_read(Series& series, Costs& costs) {
  fill_from_traffic(series, costs, [](const Traffic& own) { return figure_of_bytes(own.read); });
}

void fill_bytes_written(Series& series, Costs& costs) {
  fill_from_traffic(series, costs, [](const Traffic& own) { return figure_of_bytes(own.written); });
}

void fill_intensity(Series& series, Costs& costs) {
  fill_from_traffic(series, costs, [](const Traffic& own) {
    return Figure{own.intensity(), !own.is_exact(), own.bytes()};
  });
  for (const Gap& gap : costs.workload().gaps()) {
    const std::vector<Gap>& said = costs.traffic().gaps;
    if (std::ranges::find(said, gap.cause, &Gap::cause) == said.end())
      series.gaps.push_back(to_string(costs.model, gap));
  }
}

}  // namespace irlens
