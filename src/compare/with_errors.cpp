#include <algorithm>
#include <cmath>

#include "irlens/compare.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/value_errors.h"

namespace irlens {

Model with_errors(const RunComparison& comparison) {
  Builder builder(*comparison.b);
  // The model may be the snapshot of an earlier comparison.
  const auto remove_errors = [&](Attributes& metadata) {
    std::vector<Attribute> entries(metadata.begin(), metadata.end());
    if (std::erase_if(entries, [](const Attribute& entry) { return entry.name == keys::kErrors; }) >
        0)
      metadata = builder.copy(entries);
  };
  for (const ValueId id : value_ids(*comparison.b)) remove_errors(builder[id].metadata);
  remove_errors(builder.info().metadata);
  for (const ValueError& error : comparison.values) {
    std::vector<Attribute> figures;
    const auto add = [&](std::string_view name, std::optional<double> number) {
      if (number && std::isfinite(*number)) figures.push_back({name, *number});
    };
    // The finite elements may agree, but the value does not.
    add("relative_error",
        error.non_finite > 0 ? std::max(1.0, error.relative.value_or(0)) : error.relative);
    if (error.non_finite == 0) {
      add("largest_error", error.largest);
      add("cosine", error.cosine);
      add("sqnr", error.sqnr);
    }
    builder.extend(builder[error.b].metadata, keys::kErrors, Map{builder.copy(figures)});
  }
  builder.extend(builder.info().metadata, keys::kErrors, true);
  for (const Culprit& culprit : comparison.culprits) {
    builder.warn(std::string(culprit.is_guess ? kLikelyCulprit : kCulprit) +
                     (culprit.cause.empty() ? "" : ": " + culprit.cause),
                 culprit.node);
  }
  return std::move(builder).finish_types();
}

}  // namespace irlens
