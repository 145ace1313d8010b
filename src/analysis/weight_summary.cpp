#include "analysis/weight_summary.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/overloaded.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

constexpr std::uint64_t kMostSparseElements = std::uint64_t{1} << 28U;

}  // namespace

WeightSummary summarize(const Model& model, TensorId id) {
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

double largest_difference(const Model& model_a, TensorId a, const Model& model_b, TensorId b) {
  TensorValues first(model_a, a);
  TensorValues second(model_b, b);
  if (first.size() != second.size()) return HUGE_VAL;
  if (model_a[a].sparse_values == TensorId::none && model_b[b].sparse_values == TensorId::none) {
    if (model_a.read(a) == model_b.read(b)) return 0;
  } else if (first.size() > kMostSparseElements) {
    fail("a sparse tensor is too large");
  }
  const auto distance = []<class X, class Y>(X x, Y y) -> double {
    if constexpr (!std::is_same_v<X, Y>) {
      return HUGE_VAL;
    } else if constexpr (std::is_same_v<X, std::string_view>) {
      return x == y ? 0 : HUGE_VAL;
    } else if constexpr (std::is_integral_v<X>) {
      return static_cast<double>(static_cast<std::uint64_t>(std::max(x, y)) -
                                 static_cast<std::uint64_t>(std::min(x, y)));
    } else {
      if (x == y || (std::isnan(std::abs(x)) && std::isnan(std::abs(y)))) return 0;
      return std::isnan(std::abs(x - y)) ? HUGE_VAL : std::abs(x - y);
    }
  };
  double largest = 0;
  for (std::uint64_t i = 0; i < first.size(); ++i)
    largest = std::max(largest, std::visit(distance, first.at(i), second.at(i)));
  return largest;
}

}  // namespace irlens
