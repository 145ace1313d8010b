#include "diff/wording/series.h"

#include <algorithm>
#include <cmath>

#include "base/strings.h"
#include "diff/series_changes.h"
#include "model/names.h"

namespace irlens::diffing {
namespace {

// Counts are shown with three digits, which can hide a small change, so that one is spelled out.
std::string small_change_text(const Series& series, const Figure& before, const Figure& after) {
  constexpr double kSmallShare = 0.01;
  if (!before.number || !after.number || before.is_partial || after.is_partial ||
      series.unit == units::kMilliseconds)
    return {};
  const double change = *after.number - *before.number;
  const bool is_small = change != 0 && std::abs(change) < kSmallShare * std::abs(*before.number);
  return is_small ? concat(change > 0 ? " (+" : " (-", series.text(std::abs(change)), ')') : "";
}

std::string figures_text(const Series& series, const std::array<Figure, 2>& figures) {
  const auto text = [&](const Figure& figure) {
    return figure.is_empty() ? "none" : series.text(figure);
  };
  return concat(text(figures[0]), " → ", text(figures[1]),
                small_change_text(series, figures[0], figures[1]));
}

std::string figures_line(const Diff& diff, const Series& series, const NodeFigures& entry) {
  const auto& [before, after] = entry.nodes;
  return concat("    ", figures_text(series, entry.figures), "  ",
                after.empty() ? describe(*diff.a, before[0]) : describe(*diff.b, after[0]),
                after.empty()    ? ", removed"
                : before.empty() ? ", added"
                                 : "");
}

void add_series_lines(std::vector<std::string>& lines, const Diff& diff,
                      const Diff::SeriesPair& pair, bool all_nodes) {
  constexpr std::size_t kMaxNodes = 10;
  const Series& series = pair.either();
  const SeriesChange change = series_change(diff, pair);
  lines.push_back(concat(series.name, ' ', figures_text(series, change.totals),
                         change.nodes.empty() ? "" : ":"));
  const auto unknown =
      static_cast<std::size_t>(std::ranges::count_if(change.nodes, &NodeFigures::is_unknown));
  const std::size_t known = change.nodes.size() - unknown;
  const std::size_t shown = all_nodes ? change.nodes.size() : std::min(known, kMaxNodes);
  for (std::size_t i = 0; i < shown; ++i)
    lines.push_back(figures_line(diff, series, change.nodes[i]));
  if (all_nodes) return;
  if (known > shown)
    lines.push_back(concat("    and ", counted(known - shown, "more node"), "; see --nodes"));
  if (unknown > 0)
    lines.push_back(concat("    not known for ", counted(unknown, "node"), "; see --nodes"));
}

}  // namespace

std::vector<std::string> series_lines(const Diff& diff, bool all_nodes) {
  std::vector<std::string> lines;
  for (const auto& pair : diff.series) {
    if (pair->is_in_both()) add_series_lines(lines, diff, *pair, all_nodes);
  }
  return lines;
}

}  // namespace irlens::diffing
