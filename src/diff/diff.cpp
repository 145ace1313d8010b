#include "irlens/diff.h"

#include <algorithm>

#include "base/fail.h"
#include "diff/differences/models.h"
#include "diff/series_changes.h"
#include "diff/wording/differences.h"

namespace irlens {

bool GraphDiff::is_same() const {
  return a != GraphId::none && b != GraphId::none && removed.empty() && added.empty() &&
         ports.empty() && settings.empty() && std::ranges::all_of(pairs, [](const Pair& pair) {
           return pair.change == Pair::Change::same;
         });
}

bool Diff::has_changes() const { return !std::ranges::all_of(graphs, &GraphDiff::is_same); }

Diff diff(const Model& a, const Model& b, const DiffOptions& options) {
  if (options.weights && options.ignore_weights)
    fail("weights cannot be both listed and ignored; give --weights or --ignore-weights");
  // This comes first, so that a misspelt name fails before the slow part.
  auto series = diffing::series_to_compare(a, b, options);
  Diff result = diffing::put_into_words(diffing::compare_models(a, b, options), a, b, options);
  result.series = std::move(series);
  return result;
}

}  // namespace irlens
