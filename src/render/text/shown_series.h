#pragma once

#include <vector>

#include "analysis/cost/series_table.h"
#include "irlens/explain.h"

namespace irlens::render {

/// The series that a listing or an explanation shows beside each node.
struct ShownSeries {
  /// Takes PrintOptions or ExplainOptions. Throws Error for an unknown name.
  template <class Options>
  ShownSeries(const Model& model, const Options& options)
      : table(model, options.data),
        series(table.measured_and(options.series)),
        needs_headings(options.data || !options.series.empty()) {}
  ShownSeries(const ShownSeries&) = delete;
  ShownSeries& operator=(const ShownSeries&) = delete;

  /// A node's figure, or a value's for a series on values. Otherwise it is empty.
  static Figure figure_of(const Series& series, Subject subject) {
    if (const auto* node = std::get_if<NodeId>(&subject)) return series[*node];
    const auto* value = std::get_if<ValueId>(&subject);
    return value == nullptr || series.values.empty() ? Figure() : series.values[row(*value)];
  }

  SeriesTable table;
  std::vector<const Series*> series;
  bool needs_headings;  ///< A profile's time alone is clear from its unit.
};

}  // namespace irlens::render
