#pragma once

#include <span>
#include <vector>

#include "diagram/diagram.h"
#include "model/series.h"

namespace irlens::diagram {

/// Divides the numbers of a series into steps, each with a colour from pale yellow to dark red.
/// Red is the end that the series' fold looks for: the largest, or for `min` the smallest.
class ColourScale {
 public:
  /// The steps span `figures`. Those of a sum are stretched to reach `largest_group` as well.
  ColourScale(const Series& series, std::span<const Figure> figures, double largest_group = 0);

  /// Also notes which of the legend's entries are needed.
  Colours colours_of(const Figure& figure);
  /// Whether the colour says all, so that the number need not be written out.
  bool is_zero(const Figure& figure) const;
  /// Every step, and those special cases that `colours_of` has met.
  std::vector<Legend::Entry> legend() const;
  bool has_grey() const { return has_no_number_; }

 private:
  void add_geometric_steps(double largest, double largest_group);
  void add_decades(double largest);
  void add_equal_steps(double least, double most);

  const Series& series_;
  std::vector<Legend::Entry> steps_;
  std::vector<double> limits_;  ///< Where each step but the first begins.
  bool is_geometric_ = false;
  bool is_count_ = true;  ///< All numbers are whole.
  bool has_no_number_ = false;
  bool has_unknown_ = false;
  bool has_partial_ = false;
  bool has_zero_ = false;
  bool has_not_finite_ = false;
};

}  // namespace irlens::diagram
