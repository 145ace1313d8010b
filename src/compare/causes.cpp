#include <algorithm>

#include "base/format.h"
#include "base/strings.h"
#include "compare/culprits.h"

namespace irlens::comparing {
namespace {

std::string share_text(std::uint64_t part, const ValuePair& pair) {
  return concat(with_commas(part), " of ", counted(pair.tensor(1).count(), "element"),
                part == 1 ? " is" : " are");
}

std::string why_non_finite(const ValuePair& pair, const Judgement& judgement,
                           const Program& program, const std::vector<NodeId>& stretch) {
  const auto has = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) {
      return std::ranges::any_of(stretch, [&](NodeId id) { return program.is_named(id, name); });
    });
  };
  const bool is_half = judgement.precision.name == "float16";
  // The sum of rounded numbers may pass the limit a little before the exact one does.
  if (is_half && pair.sums.largest_overflown > 0.99 * kLargestFloat16)
    return formatted("A reaches {:.3g} there, and float16 ends at 65504",
                     pair.sums.largest_overflown);
  if (pair.sums.nans > 0 && has({"sqrt", "rsqrt", "log", "pow"}))
    return "probably a root or logarithm of a negative number";
  if (has({"div", "reciprocal", "rsqrt", "log"}))
    return is_half ? "probably a division by a number that is 0 in float16"
                   : "probably a division by zero";
  if (is_half) return "probably a step inside it passed 65504, where float16 ends";
  if (has({"softmax"})) return "probably a row that is all -inf";
  return pair.sums.infinities > 0 ? "probably an overflow" : "its compared inputs have none";
}

std::string quantization_cause(const ValuePair& pair, const Quantization& by) {
  constexpr double kFewLevels = 16;
  const Sums& sums = pair.sums;
  const Range range = pair.measurement.sides[1].range();
  const std::string ranges = formatted(
      "scale {:.4g} and zero point {:g} hold {:.3g} to {:.3g}, and A has {:.3g} to {:.3g}",
      by.scale, by.zero_point, range.low, range.high, sums.least, sums.most);
  // Rounding errs by half a step at most.
  const double clipped = std::max(sums.most - range.high, range.low - sums.least);
  if (sums.saturated > 0 && clipped > sums.largest / 2)
    return concat("saturation: ", share_text(sums.saturated, pair), " out of range; ", ranges);
  if (sums.most - sums.least < kFewLevels * by.scale && sums.largest < 2 * by.scale)
    return "the steps are too coarse: " + ranges;
  return "";
}

std::string pattern_cause(const ValuePair& pair) {
  constexpr double kNearly = 0.1;
  const Sums& sums = pair.sums;
  if (sums.squared_error == 0) return "";
  if (sums.squares[1] == 0) return "B is all zeros";
  if (sums.squares[0] == 0) return "A is all zeros";
  const double cosine = sums.cosine();
  const double ratio = std::sqrt(sums.squares[1] / sums.squares[0]);
  const double shift = sums.error_sum / static_cast<double>(sums.count);
  if (ratio * std::sqrt(1 - (cosine * cosine)) < 2 * kNearly * sums.relative() &&
      sums.relative() > 1e-3 && sums.count > 1)
    return formatted("B is about A times {:.4g}", std::copysign(ratio, cosine));
  if (std::fabs(shift) > (1 - (kNearly * kNearly)) * sums.root_mean(sums.squared_error) &&
      sums.count > 1)
    return formatted("B is about A {} {:.4g}", shift < 0 ? "minus" : "plus", std::fabs(shift));
  const double same = 1e-4 * sums.relative();
  if (std::fabs(ratio - 1) < same && std::fabs(shift) < same * sums.root_mean(sums.squares[0]) &&
      sums.relative() > kNearly)
    return "B seems to hold A's numbers in another order";
  return "";
}

}  // namespace

std::string cause_of(const ValuePair& pair, const Judgement& judgement, const Program& program,
                     const std::vector<NodeId>& stretch) {
  const Sums& sums = pair.sums;
  if (pair.shapes_differ)
    return concat("the shapes differ: ", pair.tensor(0).type_text(), " in A, and ",
                  pair.tensor(1).type_text(), " in B");
  if (pair.is_rearranged || (pair.is_transposed && judgement.margin <= 1))
    return "B holds A's numbers with the axes in another order";
  if (sums.nans + sums.infinities > 0) {
    return concat(share_text(sums.nans + sums.infinities, pair),
                  sums.nans == 0         ? " infinite: "
                  : sums.infinities == 0 ? " NaN: "
                                         : " NaN or infinite: ",
                  why_non_finite(pair, judgement, program, stretch));
  }
  if (sums.finite_in_second > 0)
    return concat(share_text(sums.finite_in_second, pair),
                  " NaN or infinite in A, and finite in B");
  if (const auto& by = pair.measurement.sides[1].quantization; by && judgement.lost_part)
    return formatted(
        "the steps are too coarse for a part of this concatenation: they are {:.3g}, and its "
        "numbers are about {:.2g}",
        by->scale, *judgement.lost_part);
  if (pair.is_discrete) return concat(share_text(sums.differing, pair), " different");
  if (const auto& by = pair.measurement.sides[1].quantization) {
    if (std::string cause = quantization_cause(pair, *by); !cause.empty()) return cause;
  }
  if (judgement.precision.name == "float16" && std::max(sums.most, -sums.least) > kLargestFloat16)
    return formatted("saturation: A reaches {:.3g}, and float16 ends at 65504",
                     std::max(sums.most, -sums.least));
  return pattern_cause(pair);
}

}  // namespace irlens::comparing
