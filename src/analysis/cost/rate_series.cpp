// The MACs and bytes that nodes got through in each second of a profile.

#include "analysis/cost/costs.h"
#include "analysis/cost/measurements.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/series.h"
#include "profiles/stored_profile.h"

namespace irlens {
namespace {

// The time of a fusion or a delegate call is that of the nodes inside it, so their work is its own.
void fill_rate(Series& series, Costs& costs, std::initializer_list<FillSeries*> parts) {
  const Model& model = costs.model;
  Series time{.nodes = std::vector<Figure>(model.nodes().size())};
  fill_measured(time, model, costs.selection, keys::kTime);
  std::vector<Figure> work(model.nodes().size());
  for (FillSeries* fill : parts) {
    Series part{.nodes = std::vector<Figure>(model.nodes().size())};
    fill(part, costs);
    for (const NodeId id : node_ids(model)) {
      NodeId timed = id;
      while (timed != NodeId::none && !time[timed].number) timed = model[model[timed].graph].parent;
      if (timed != NodeId::none) work[row(timed)].add(part[id], Fold::sum);
    }
    if (series.gaps.empty()) series.gaps = std::move(part.gaps);
  }
  for (const NodeId id : node_ids(model)) {
    const double seconds = time[id].number.value_or(0) / 1000;
    const Figure& own = work[row(id)];
    if (seconds > 0)
      series.nodes[row(id)] = own.is_partial
                                  ? Figure{.is_partial = true}
                                  : Figure{own.number.value_or(0) / seconds, false, seconds};
  }
}

}  // namespace

void fill_macs_per_second(Series& series, Costs& costs) { fill_rate(series, costs, {fill_macs}); }

void fill_bytes_per_second(Series& series, Costs& costs) {
  fill_rate(series, costs, {fill_bytes_read, fill_bytes_written});
}

}  // namespace irlens
