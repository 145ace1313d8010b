#include "match/lowering/fingerprints.h"

#include <algorithm>
#include <cmath>

#include "analysis/weights/weight_forms.h"
#include "irlens/error.h"

namespace irlens::matching {
namespace {

// Two random weights of n elements differ by about 1/sqrt(n) in each statistic. Quantizing to
// eight bits moves them by about a hundredth of that.
constexpr double kMostNoise = 0.05;
constexpr double kLeastMargin = 5;
constexpr std::size_t kMaxCompared = 1U << 20U;

double distance_between(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  const double scale = std::max(a[1], b[1]) * static_cast<double>(a.size());
  return scale == 0 ? 0 : sum / scale;
}

double noise_of(const Type& weight) {
  return kMostNoise / std::sqrt(static_cast<double>(weight.element_count().value_or(1)));
}

}  // namespace

const std::optional<Fingerprints::Fingerprint>& Fingerprints::of(int side, Index step) {
  const FlatGraph& graph = graphs_[side];
  const ValueId weight = graph.steps[step].weight;
  const auto [found, is_new] = known_[side].try_emplace(weight);
  if (!is_new || weight == ValueId::none) return found->second;
  const std::optional<Reading> reading = graph.model.weights.real_numbers_of(weight);
  if (!reading) return found->second;
  std::array<double, 4> sums{};
  try {
    for_each_piece(*reading, [&](std::span<const double> numbers) {
      for (const double x : numbers) {
        sums[0] += x;
        sums[1] += x * x;
        sums[2] += std::abs(x);
        sums[3] += x * std::abs(x);
      }
    });
  } catch (const Error&) {
    return found->second;
  }
  const auto count = static_cast<double>(reading->type().element_count().value_or(0));
  const double norm = std::sqrt(sums[1] / count);
  if (std::isnormal(norm))
    found->second = {sums[0] / count, norm, sums[2] / count, sums[3] / count / norm};
  return found->second;
}

std::optional<bool> Fingerprints::are_equal(Index a, Index b) {
  constexpr double kRounding = 1e-9;
  const auto& first = of(0, a);
  const auto& second = of(1, b);
  if (!first || !second) return std::nullopt;
  const double distance = distance_between(*first, *second);
  if (distance < kRounding) return true;
  const Type& type = graphs_[0].model.type_of(graphs_[0].steps[a].weight);
  const bool is_converted =
      type.element != graphs_[1].model.type_of(graphs_[1].steps[b].weight).element;
  return is_converted && distance < noise_of(type) ? std::nullopt : std::optional(false);
}

std::vector<std::array<Index, 2>> Fingerprints::pairs_among(
    const std::array<std::vector<Index>, 2>& steps) {
  struct Nearest {
    std::size_t place = 0;
    double first = HUGE_VAL;
    double second = HUGE_VAL;

    void add(std::size_t other, double distance) {
      second = std::min(second, std::max(first, distance));
      if (distance < first) place = other;
      first = std::min(first, distance);
    }
  };
  if (steps[0].size() * steps[1].size() > kMaxCompared) return {};
  std::array nearest{std::vector<Nearest>(steps[0].size()), std::vector<Nearest>(steps[1].size())};
  for (std::size_t i = 0; i < steps[0].size(); ++i) {
    const auto& a = of(0, steps[0][i]);
    for (std::size_t j = 0; a && j < steps[1].size(); ++j) {
      const auto& b = of(1, steps[1][j]);
      if (!b) continue;
      nearest[0][i].add(j, distance_between(*a, *b));
      nearest[1][j].add(i, distance_between(*a, *b));
    }
  }
  std::vector<std::array<Index, 2>> pairs;
  for (std::size_t i = 0; i < steps[0].size(); ++i) {
    const Nearest& own = nearest[0][i];
    if (own.first != HUGE_VAL && nearest[1][own.place].place == i &&
        own.first < noise_of(graphs_[0].model.type_of(graphs_[0].steps[steps[0][i]].weight)) &&
        std::min(own.second, nearest[1][own.place].second) > kLeastMargin * own.first)
      pairs.push_back({steps[0][i], steps[1][own.place]});
  }
  return pairs;
}

}  // namespace irlens::matching
