#pragma once

#include <cstddef>
#include <optional>

#include "compare/pairs.h"
#include "compare/precision.h"

namespace irlens::comparing {

/// A suspect of this margin is no accident of rounding.
constexpr double kClearMargin = 3;

/// What has flowed into a value since the last compared ones. Each figure is the largest.
struct Inflow {
  void include(const Inflow& other);
  /// Whether an operand is more error than signal.
  bool is_lost() const { return level > 0.7; }

  std::optional<std::size_t> from;  ///< The pair with that `level`.
  double level = 0;
  double centred = 0;   ///< The error relative to the standard deviation.
  double typical = 0;   ///< The same, or relative to the mean magnitude if that is less.
  double absolute = 0;  ///< Its root mean square.
  double size = 0;      ///< That of the values.
  double factor_error = 0;
  double smallest =
      HUGE_VAL;  ///< The size of the smallest part, while values are only joined and moved.
  double upstream_margin = 0;  ///< Of the suspects since the model's inputs.
  Arithmetic arithmetic;
  Precision coarsest;  ///< Since the model's inputs.
  bool is_broken = false;
  bool normalizes = false;
  bool reads_flips = false;    ///< An operand is an index or a flag that differs.
  bool follows_flips = false;  ///< The same, since the model's inputs.
};

/// What the values that a pair is computed from say about its error.
struct Judgement {
  double explained = 0;
  double rounding = 0;  ///< The part of that which is its own rounding to integers.
  double margin = 0;    ///< Its error over the explained one. It is a suspect above 1.
  /// Sound quantized models have such errors too, so it counts only if the files differ there.
  bool is_faint = false;
  /// Its scale does not fit the first run's numbers, whatever else is wrong.
  bool is_miscalibrated = false;
  // These are those of its Inflow.
  Precision precision;
  Precision coarsest;
  std::optional<std::size_t> from;
  double upstream_margin = 0;
  bool follows_flips = false;
  /// The size of a part of a concatenation, if its scale rounds all of that part away.
  std::optional<double> lost_part;
};

Judgement judge(const ValuePair& pair, const Inflow& flow);

/// What the pair at that place passes on.
Inflow outflow(const ValuePair& pair, std::size_t place, const Inflow& flow,
               const Judgement& judged);

}  // namespace irlens::comparing
