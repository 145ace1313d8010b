// MACs and weight bytes as series. They come from the counts of `stats`, so the two always agree.

#include "analysis/cost/costs.h"
#include "analysis/cost/measurements.h"
#include "model/series.h"

namespace irlens {
namespace {

using FigureOfTally = Figure (*)(const Tally&);

void fill_from_tallies(Series& series, const Model& model, const Statistics& statistics,
                       const std::vector<Gap>& gaps, FigureOfTally figure_of) {
  for (std::size_t i = 0; i < series.nodes.size(); ++i)
    series.nodes[i] = figure_of(statistics.nodes[i]);
  for (auto [name, tally] : statistics.apart) {
    tally.nodes = 0;  // Those of other stages and profiles are not counted, which is not to say 0.
    if (const Figure figure = figure_of(tally); !figure.is_empty())
      series.unassigned.push_back({name, figure});
  }
  for (const Gap& gap : gaps) series.gaps.push_back(to_string(model, gap));
}

}  // namespace

void fill_macs(Series& series, Costs& costs) {
  const Statistics& statistics = costs.statistics();
  fill_from_tallies(series, costs.model, statistics, statistics.work_gaps, [](const Tally& tally) {
    Figure figure{.is_partial = tally.nodes_without_macs > 0};
    if (tally.macs > 0 || (tally.nodes > 0 && !figure.is_partial))
      figure.number = static_cast<double>(tally.macs);
    return figure;
  });
}

void fill_weight_bytes(Series& series, Costs& costs) {
  const Statistics& statistics = costs.statistics();
  fill_from_tallies(series, costs.model, statistics, statistics.weight_gaps,
                    [](const Tally& tally) {
                      Figure figure{.is_partial = tally.unknown_weights > 0};
                      if (tally.weight_bytes > 0)
                        figure.number = static_cast<double>(tally.weight_bytes);
                      return figure;
                    });
}

}  // namespace irlens
