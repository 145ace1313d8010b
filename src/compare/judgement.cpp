// Whether an error is more than the error that came in and the element types explain.
// docs/compare.md gives the rule.

#include "compare/judgement.h"

#include <algorithm>

namespace irlens::comparing {
namespace {

// Calibration leaves room for other inputs, and any input may still go a little beyond it.
constexpr double kSpareRange = 4;
constexpr double kUsualOvershoot = 0.35;

// What a tensor's own scale does to the first run's numbers, as relative errors.
struct Calibration {
  double excused = 0;
  double unexcused = 0;
};

Calibration calibration_of(const ValuePair& pair, const Inflow& flow) {
  const Sums& sums = pair.sums;
  Calibration found;
  for (const RealTensor& side : pair.measurement.sides) {
    if (!side.quantization || sums.reference() == 0) continue;
    const Range range = side.range();
    const double width = range.high - range.low;
    const double used = (std::max(sums.most, 0.0) - std::min(sums.least, 0.0)) / width;
    const double half_step = side.quantization->scale / 2 / sums.root_mean(sums.reference());
    // Softmax and sigmoid have a fixed scale.
    const bool is_probability = range.low == 0 && range.high > 0.99 && range.high <= 1;
    found.excused = std::hypot(
        found.excused, half_step * (is_probability ? 1 : std::min(1.0, kSpareRange * used)));
    if (!is_probability && 2 * kSpareRange * used < 1 && !flow.is_lost())
      found.unexcused = std::min(pair.level(), half_step / 2);
    const double clipping = std::sqrt(sums.squared_clipping / sums.reference());
    if (std::max(sums.most - range.high, range.low - sums.least) < kUsualOvershoot * width) {
      found.excused = std::hypot(found.excused, clipping);
    } else {
      found.unexcused = std::max(found.unexcused, clipping);
    }
  }
  return found;
}

// A small error may grow many times over without meaning anything. A large one has nowhere to go.
double grown(double error) {
  constexpr double kMostGain = 30;
  return std::min(kMostGain * error, (1.5 * error) + (0.35 * std::sqrt(error)));
}

double inherited_error(const ValuePair& pair, const Inflow& flow) {
  const auto [precision, products, sensitivity] = flow.arithmetic;
  if (sensitivity == Sensitivity::none) return 1.1 * flow.level;
  if (sensitivity == Sensitivity::discontinuous && flow.level > 0) {
    // A few flips are a large share of a few results, and the indices of ties flip at any error.
    const double few = pair.is_discrete || pair.sums.count < 100
                           ? 3 / std::sqrt(static_cast<double>(pair.sums.count + 1))
                           : 0;
    const bool holds_indices = pair.is_discrete && pair.tensor(1).element != ElementType::boolean;
    return std::max(
        {(holds_indices ? 10 : 3) * std::sqrt(flow.level), few, holds_indices ? 0.3 : 0});
  }
  // Another index picks any other element, but a sum of indices is wrong only where one of them is.
  if (flow.reads_flips) return pair.is_discrete && products == 0 ? 1.1 * flow.level : HUGE_VAL;
  const double size = pair.sums.root_mean(pair.sums.reference());
  // What cancels in a sum or is cut off by a clamp leaves its absolute error behind.
  const double left_behind = products == 0 && size > 0 ? 2 * flow.absolute / size : 0;
  if (sensitivity == Sensitivity::bounded && flow.is_lost() && flow.upstream_margin == 0 &&
      left_behind > 0)
    return left_behind;
  if (flow.is_lost()) return HUGE_VAL;
  // A product may take away the mean that made an error look small, and a normalization the
  // outliers too.
  double error = grown(flow.normalizes ? flow.typical : products > 0 ? flow.centred : flow.level);
  if (sensitivity == Sensitivity::bounded) error = std::max(error, left_behind);
  // Most of a large error in logits is common to a row, or lies where the results are near 0.
  constexpr double kMostFromLogits = 0.55;
  if (sensitivity == Sensitivity::exponential)
    error = std::max(error, products == 0
                                ? std::max(std::min(kMostFromLogits, 1.3 * flow.absolute),
                                           std::min({left_behind, 3 * error, kMostFromLogits}))
                                : 2 * error);
  if (sensitivity == Sensitivity::singular) error *= 4;
  return error * std::pow(std::max(1U, products), 0.25);
}

// Noise hardly changes a tensor's norm. So a wrong factor shows even where there is more noise than
// it.
double margin_of_factor(const ValuePair& pair, const Inflow& flow, double own) {
  constexpr std::uint64_t kEnoughElements = 16;
  const Sums& sums = pair.sums;
  if (pair.is_discrete || sums.count < kEnoughElements || sums.squares[0] == 0 ||
      sums.squares[1] == 0 || flow.is_lost() || flow.reads_flips ||
      flow.arithmetic.sensitivity > Sensitivity::ordinary)
    return 0;
  const double noise = std::sqrt(1 - std::pow(sums.cosine(), 2));
  const double size = sums.root_mean(sums.squares[0]);
  const double cancelling =
      flow.arithmetic.sensitivity == Sensitivity::bounded ? std::max(1.0, flow.size / size) : 1;
  return sums.factor_error() /
         std::hypot(own, noise + (flow.level * cancelling / 2), 3 * flow.factor_error * cancelling);
}

}  // namespace

void Inflow::include(const Inflow& other) {
  if (other.from && (!from || other.level > level)) from = other.from;
  for (const auto figure : {&Inflow::level, &Inflow::centred, &Inflow::typical, &Inflow::absolute,
                            &Inflow::size, &Inflow::factor_error, &Inflow::upstream_margin})
    this->*figure = std::max(this->*figure, other.*figure);
  arithmetic = {coarser(arithmetic.precision, other.arithmetic.precision),
                std::max(arithmetic.products, other.arithmetic.products),
                std::max(arithmetic.sensitivity, other.arithmetic.sensitivity)};
  coarsest = coarser(coarsest, other.coarsest);
  is_broken = is_broken || other.is_broken;
  normalizes = normalizes || other.normalizes;
  reads_flips = reads_flips || other.reads_flips;
  follows_flips = follows_flips || other.follows_flips;
  smallest = std::min(smallest, other.smallest);
}

Judgement judge(const ValuePair& pair, const Inflow& flow) {
  constexpr double kMostOwn = 0.5;
  constexpr double kUnitsInEach = 100;
  constexpr double kLargestMargin = 1e9;
  const Sums& sums = pair.sums;
  const bool only_moves = flow.arithmetic.sensitivity == Sensitivity::none;
  const Calibration calibration = calibration_of(pair, flow);
  Judgement judged{.rounding = calibration.excused,
                   .precision = flow.arithmetic.precision,
                   .coarsest = flow.coarsest,
                   .from = flow.from,
                   .upstream_margin = flow.upstream_margin,
                   .follows_flips = flow.follows_flips};
  double own =
      std::min(kMostOwn, judged.precision.each * std::sqrt(std::max(1U, flow.arithmetic.products)));
  const double size = sums.root_mean(sums.reference());
  if (size > 0 && !only_moves)
    own = std::max(own, judged.precision.each / kUnitsInEach * flow.size / size);
  // The error of a few elements strays further from its mean.
  const double chance = only_moves ? 1 : 1 + (2 / std::sqrt(static_cast<double>(sums.count + 1)));
  const double inherited = flow.is_broken ? HUGE_VAL : inherited_error(pair, flow);
  judged.explained = std::isinf(inherited)
                         ? inherited
                         : std::hypot(chance * inherited, chance * own, judged.rounding);
  if (flow.is_broken || pair.level() == 0) return judged;
  if (pair.is_broken()) {
    judged.margin = kLargestMargin;
    return judged;
  }
  judged.margin = std::min(kLargestMargin, pair.level() / judged.explained);
  // Boxes and scores in one tensor: the scores vanish, and the whole hardly shows it.
  if (const auto& by = pair.measurement.sides[1].quantization;
      by && pair.is_returned && flow.smallest < by->scale / 2 && size > 4 * by->scale) {
    judged.lost_part = flow.smallest;
    judged.is_miscalibrated = true;
    judged.margin = std::max(judged.margin, 2 * kClearMargin);
  }
  if (judged.coarsest.each < precision_of(ElementType::float16).each || judged.lost_part)
    return judged;

  // With this much noise, the size of an error says little, and its pattern says more.
  const bool is_new = calibration.unexcused > inherited / 4 && pair.level() > 1.1 * flow.level;
  const double by_scale = is_new ? calibration.unexcused / (1.5 * judged.precision.each) : 0;
  const double by_pattern = std::max(
      by_scale, margin_of_factor(pair, flow,
                                 std::hypot(std::max(own, judged.coarsest.each), judged.rounding)));
  constexpr double kBeyondNoise = 0.3;
  judged.is_miscalibrated = by_scale > 1;
  judged.is_faint = judged.coarsest.each >= precision_of(ElementType::bfloat16).each &&
                    by_pattern <= 1 && !only_moves &&
                    judged.margin < (pair.level() < kBeyondNoise ? kClearMargin : 1.25);
  judged.margin = std::max(judged.margin, by_pattern);
  return judged;
}

Inflow outflow(const ValuePair& pair, std::size_t place, const Inflow& flow,
               const Judgement& judged) {
  constexpr double kMostCentring = 10;
  const Sums& sums = pair.sums;
  Inflow out{.from = place,
             .level = pair.level(),
             .centred = pair.level(),
             .typical = pair.level(),
             .upstream_margin = std::max(flow.upstream_margin,
                                         judged.margin > 1 && !judged.is_faint ? judged.margin : 0),
             .coarsest = flow.coarsest,
             .is_broken = pair.is_broken() || (flow.is_broken && pair.level() > 0.1)};
  out.reads_flips = pair.is_discrete && pair.level() > 0;
  out.follows_flips = flow.follows_flips || out.reads_flips;
  if (pair.is_discrete) return out;
  out.absolute = sums.root_mean(sums.squared_error);
  out.size = sums.root_mean(sums.squares[0]);
  out.factor_error = sums.factor_error();
  if (out.size > 0)
    out.smallest = judged.lost_part || pair.measurement.sides[1].quantization
                       ? out.size
                       : std::min(out.size, flow.smallest);
  if (sums.spread() > 0)
    out.centred = std::clamp(out.absolute / sums.spread(), out.level, kMostCentring * out.level);
  // For normally distributed numbers, this equals their root mean square.
  const double usual = 1.25 * sums.magnitudes / static_cast<double>(sums.count);
  out.typical = usual > 0 ? std::clamp(out.absolute / usual, out.centred, kMostCentring * out.level)
                          : out.centred;
  return out;
}

}  // namespace irlens::comparing
