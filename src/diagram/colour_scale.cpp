#include "diagram/colour_scale.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/strings.h"

namespace irlens::diagram {
namespace {

// They darken steadily, so they also read in grey.
constexpr Colours kStepColours[] = {
    {"#fff3c4", "#d1b44a", "#4a3800"}, {"#fed98a", "#d29a2b", "#4a2c00"},
    {"#fca553", "#c96f17", "#3d1c00"}, {"#dc4f22", "#b23a14", "#ffffff"},
    {"#9b1420", "#9b1420", "#ffffff"},
};
constexpr int kStepCount = std::ssize(kStepColours);
constexpr Colours kZeroColours{"#ffffff", "#d3cba5", "#4a3800"};
// These have hues that the steps do not, so that none of them passes for a number.
constexpr Colours kNoNumberColours{"#e9ebef", "#9aa1ac", "#30343b"};
constexpr Colours kUnknownColours{"#a9bfe3", "#46608f", "#16243d", true};
constexpr Colours kNotFiniteColours{"#5b1d8f", "#5b1d8f", "#ffffff"};
// For the legend. A partly known box has the fill of its known part, and this border.
constexpr Colours kPartialColours{"#ffffff", kUnknownColours.border, "#16243d", true};

}  // namespace

ColourScale::ColourScale(const Series& series, std::span<const Figure> figures,
                         double largest_group)
    : series_(series) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const Figure& figure : figures) {
    if (!figure.number || !std::isfinite(*figure.number)) continue;
    least = std::min(least, *figure.number);
    most = std::max(most, *figure.number);
    is_count_ = is_count_ && is_whole_number(*figure.number);
  }
  is_geometric_ =
      (series.fold == Fold::sum || series.fold == Fold::ratio || series.is_logarithmic) &&
      least >= 0;
  if (is_geometric_ && most > 0 && series.is_logarithmic) {
    add_decades(most);
  } else if (is_geometric_ && most > 0) {
    add_geometric_steps(most, std::max(most, largest_group));
  }
  if (!is_geometric_ && least <= most) add_equal_steps(least, most);
  if (steps_.size() > 1 && (is_geometric_ ? std::max(most, largest_group) : most) > limits_.back())
    append(steps_.back().label, " to ",
           series_.text(is_geometric_ ? std::max(most, largest_group) : most));
}

// A few nodes hold most of a sum, so the steps double, and the last begins at half the largest.
void ColourScale::add_geometric_steps(double largest, double largest_group) {
  const double first = std::ldexp(largest, 1 - kStepCount);
  const double ratio = 2 * std::pow(largest_group / largest, 1.0 / (kStepCount - 2));
  for (int step = 1; step < kStepCount; ++step) {
    const double exact = first * std::pow(ratio, step - 1);
    const double from = is_count_ ? std::ceil(exact) : exact;
    if (step == 1) steps_.push_back({concat("below ", series_.text(from)), kStepColours[0]});
    if (step > 1 && from == limits_.back()) continue;
    limits_.push_back(from);
    steps_.push_back({concat("from ", series_.text(from)), kStepColours[step]});
  }
}

void ColourScale::add_decades(double largest) {
  // Only an error that matters gets the darkest colour.
  const double last = std::clamp(std::floor(std::log10(largest)), -3.0, -1.0);
  for (int step = 1; step < kStepCount; ++step) {
    const double from = std::pow(10, last - (kStepCount - 1 - step));
    if (step == 1) steps_.push_back({concat("below ", series_.text(from)), kStepColours[0]});
    limits_.push_back(from);
    steps_.push_back({concat("from ", series_.text(from)), kStepColours[step]});
  }
}

void ColourScale::add_equal_steps(double least, double most) {
  if (least == most) {
    steps_.push_back({series_.text(most), kStepColours[kStepCount - 1]});
    return;
  }
  // Dividing first keeps the widest range of doubles from overflowing.
  const double width = most / kStepCount - least / kStepCount;
  double from = least;
  for (int step = 0; step < kStepCount; ++step) {
    if (step > 0) limits_.push_back(from += width);
    steps_.push_back({concat("from ", series_.text(from)),
                      kStepColours[series_.fold == Fold::min ? kStepCount - 1 - step : step]});
  }
}

bool ColourScale::is_zero(const Figure& figure) const {
  return is_geometric_ && figure.number == 0 && !figure.is_partial;
}

Colours ColourScale::colours_of(const Figure& figure) {
  const auto special = [](bool& is_met, const Colours& colours) {
    is_met = true;
    return colours;
  };
  if (figure.is_empty()) return special(has_no_number_, kNoNumberColours);
  if (is_zero(figure)) return special(has_zero_, kZeroColours);
  if (!figure.number || (figure.is_partial && series_.fold == Fold::sum && figure.number == 0))
    return special(has_unknown_, kUnknownColours);
  if (!std::isfinite(*figure.number) || steps_.empty())
    return special(has_not_finite_, kNotFiniteColours);
  Colours colours =
      steps_[std::ranges::upper_bound(limits_, *figure.number) - limits_.begin()].colours;
  if (!figure.is_partial) return colours;
  colours.border = kPartialColours.border;
  colours.is_dashed = true;
  return special(has_partial_, colours);
}

std::vector<Legend::Entry> ColourScale::legend() const {
  std::vector<Legend::Entry> entries;
  if (has_zero_) entries.push_back({"0", kZeroColours});
  entries.insert(entries.end(), steps_.begin(), steps_.end());
  if (has_not_finite_) entries.push_back({"not finite", kNotFiniteColours});
  if (has_partial_) entries.push_back({"partly unknown", kPartialColours});
  if (has_unknown_) entries.push_back({"unknown", kUnknownColours});
  if (has_no_number_) entries.push_back({"no number", kNoNumberColours});
  return entries;
}

}  // namespace irlens::diagram
