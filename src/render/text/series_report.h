#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "analysis/cost/series_groups.h"
#include "analysis/cost/series_table.h"
#include "base/json_writer.h"
#include "irlens/print.h"
#include "render/text/table.h"

namespace irlens::render {

/// One series over the selected nodes, as the summary and `stats` report it.
class SeriesReport {
 public:
  SeriesReport(const Model& model, SeriesTable& table, const Series& whole,
               const Selection& selection);

  /// The summary's row: the title, and the total with the number of nodes.
  std::vector<std::string> summary_cells() const;
  /// A table of the highest ranking nodes, and the total.
  void write_nodes(std::string& out, std::size_t most_rows, bool colour) const;
  /// Tables by operator and by module.
  void write_groups(std::string& out, bool colour) const;
  /// The key `series`, and `time_ms` and `by_time` if one of the series is a profile's time.
  static void write_json(JsonWriter& json, const std::vector<SeriesReport>& reports);

 private:
  /// The rate that goes with a row, from a series of `rates_` and its groups.
  using RateOf = std::function<Figure(const Series&, const SeriesGroups&)>;
  static RateOf rate_of_node(NodeId id);
  static RateOf rate_of_operator(const std::string& name);
  static RateOf rate_of_module(ScopeId id);

  /// The figure, its share and its rates, followed by the other cells of the row.
  std::vector<std::string> cells(const Figure& figure, std::vector<std::string> others,
                                 const RateOf& rate_of = {}) const;
  Table table_with(std::initializer_list<Column> others) const;
  void write_ranked_groups(std::string& out, const std::vector<SeriesGroups::Operator>& groups,
                           bool are_lines, bool colour) const;
  void write_rates(JsonWriter& json, const RateOf& rate_of) const;
  std::vector<std::string> heading(std::vector<std::string> others) const;
  std::string total_label() const;
  void write_footnotes(std::string& out, bool colour) const;
  void write_figure(JsonWriter& json, const Figure& figure) const;
  void write_node(JsonWriter& json, NodeId id) const;
  void write_fields(JsonWriter& json) const;

  const Model& model_;
  Series series_;                                       ///< Only the selected part.
  std::vector<std::pair<Series, SeriesGroups>> rates_;  ///< For time: MACs and bytes in a second.
  std::vector<NodeId> ranked_;
  Figure total_;
  Figure whole_;  ///< The total of the whole model, which shares are of.
  bool has_shares_ = false;
};

/// One for each series that the options ask for, or that a profile gave. Throws Error for an
/// unknown name.
std::vector<SeriesReport> series_reports(const Model& model, const PrintOptions& options);

/// `value` and `is_partial`. JSON has no NaN or infinity, so those are strings.
void write_figure_fields(JsonWriter& json, const Figure& figure);

}  // namespace irlens::render
