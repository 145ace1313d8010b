// What the details panel says of a weight's values.

#include <algorithm>
#include <cmath>

#include "analysis/structure/value_text.h"
#include "analysis/weights/element_decoding.h"
#include "analysis/weights/weight_summary.h"
#include "base/format.h"
#include "base/strings.h"
#include "irlens/error.h"
#include "model/left_out.h"
#include "model/tensor_values.h"
#include "render/page/details.h"

namespace irlens::render {
namespace {

constexpr std::size_t kMostShownValues = 16;
constexpr std::size_t kBins = 32;
// A larger weight is sampled in runs, as neighbours are read together.
constexpr std::uint64_t kSampledRuns = 64;
constexpr std::uint64_t kRunLength = 256;

// One line for each bin: its range and its count.
Fact histogram(const Model& model, TensorId id, const WeightSummary& summary) {
  TensorValues values(model, id);
  const bool is_sampled = values.size() > kSampledRuns * kRunLength;
  const double width = summary.most / kBins - summary.least / kBins;
  std::vector<std::uint64_t> counts(kBins);
  for (std::uint64_t i = 0; i < std::min(values.size(), kSampledRuns * kRunLength); ++i) {
    const double value = magnitude_or_value(values.at(
        is_sampled ? i / kRunLength * (values.size() / kSampledRuns) + i % kRunLength : i));
    if (std::isfinite(value))
      ++counts[static_cast<std::size_t>(
          std::clamp(value / width - summary.least / width, 0.0, kBins - 1.0))];
  }
  Fact fact{is_sampled ? kSampledHistogram : kHistogram};
  for (double from = summary.least; const std::uint64_t count : counts) {
    fact.lines.push_back(
        {{formatted("{:.3g}", from), formatted("{:.3g}", from + width), concat(count)}});
    from += width;
  }
  return fact;
}

}  // namespace

std::vector<Fact> weight_facts(const Model& model, TensorId id, bool reads_values) {
  NamedTexts rows{{"size", human_bytes(tensor_bytes(model, id))}};
  Fact bins;
  try {
    if (Storage::data(model, id).missing_cause == MissingCause::redacted) {
      rows.emplace_back("values", kLeftOutMark);
    } else if (reads_values) {
      append_elements(rows.emplace_back("values", "").second, model, id,
                      {.max_items = kMostShownValues, .read_weights = true});
      const WeightSummary summary = summarize(model, {&id, 1})[0];
      if (!summary.unread.empty()) throw Error(summary.unread);
      for (const auto& [name, number] :
           {std::pair("least", summary.least), std::pair("most", summary.most),
            std::pair("mean", summary.mean), std::pair("deviation", summary.deviation())}) {
        if (summary.finite > 0) rows.emplace_back(name, formatted("{:.6g}", number));
      }
      rows.emplace_back("zeros", with_commas(summary.zeros));
      if (summary.not_finite > 0) rows.emplace_back("not finite", with_commas(summary.not_finite));
      if (summary.finite > kMostShownValues &&
          std::isnormal(summary.most / kBins - summary.least / kBins))
        bins = histogram(model, id, summary);
    }
  } catch (const Error& error) {
    rows.emplace_back("unread", error.what());
  }
  return {pairs("Weight", rows), bins};
}

}  // namespace irlens::render
