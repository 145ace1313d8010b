#pragma once

#include <array>
#include <memory>
#include <vector>

#include "irlens/diff.h"
#include "model/series.h"

namespace irlens {

/// One series in the two models. A measured one, such as time, may be missing from one of them.
struct Diff::SeriesPair {
  std::array<std::unique_ptr<const Series>, 2> sides;

  bool is_in_both() const { return sides[0] && sides[1]; }
  const Series& either() const { return sides[0] ? *sides[0] : *sides[1]; }
};

namespace diffing {

/// The measured series of either model, and then those that the options name. Throws Error if a
/// model cannot give a named one.
std::vector<std::shared_ptr<const Diff::SeriesPair>> series_to_compare(const Model& a,
                                                                       const Model& b,
                                                                       const DiffOptions& options);

/// The figures of matched nodes, or of one that was removed or added.
struct NodeFigures {
  std::array<std::vector<NodeId>, 2> nodes;
  std::array<Figure, 2> figures;

  bool is_unknown() const { return figures[0].is_partial || figures[1].is_partial; }
};

struct SeriesChange {
  std::array<Figure, 2> totals;
  /// The nodes whose figure changed, the largest change first, and then those whose change is
  /// unknown.
  std::vector<NodeFigures> nodes;
};

/// For a series that both models have.
SeriesChange series_change(const Diff& diff, const Diff::SeriesPair& series);

}  // namespace diffing
}  // namespace irlens
