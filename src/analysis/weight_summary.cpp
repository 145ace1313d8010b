#include "analysis/weight_summary.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/overloaded.h"
#include "model/tensor_values.h"

namespace irlens {

WeightSummary summarize(const Model& model, TensorId id) {
  constexpr std::uint64_t kMostSparseElements = std::uint64_t{1} << 28U;
  TensorValues values(model, id);
  if (model[id].sparse_values != TensorId::none && values.size() > kMostSparseElements)
    fail("this sparse tensor is too large to summarize");
  const auto as_number = Overloaded{
      [](std::string_view) -> double { fail("strings have no statistics"); },
      [](std::complex<double> number) { return std::abs(number); },
      [](auto number) { return static_cast<double>(number); },
  };
  WeightSummary summary;
  // Sums are taken around the first element, so that a large mean does not drown the deviation.
  double centre = 0;
  double sum = 0;
  double squares = 0;
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    const double number = std::visit(as_number, values.at(i));
    if (!std::isfinite(number)) {
      ++summary.not_finite;
      continue;
    }
    if (summary.finite++ == 0) centre = summary.least = summary.most = number;
    summary.zeros += number == 0 ? 1 : 0;
    summary.least = std::min(summary.least, number);
    summary.most = std::max(summary.most, number);
    sum += number - centre;
    squares += (number - centre) * (number - centre);
  }
  const auto count = static_cast<double>(std::max<std::uint64_t>(summary.finite, 1));
  summary.mean = centre + sum / count;
  summary.deviation = std::sqrt(std::max(0.0, squares / count - (sum / count) * (sum / count)));
  return summary;
}

}  // namespace irlens
