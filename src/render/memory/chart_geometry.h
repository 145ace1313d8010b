#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/memory/lifetimes.h"

// The shapes of a memory chart. Their number is bounded by its pixels, however large the graph.
namespace irlens::render::chart {

constexpr int kPlotLeft = 76;
constexpr int kPlotWidth = 900;
constexpr int kPlotRight = kPlotLeft + kPlotWidth;

/// The x axis. Where steps outnumber pixels, a column shows its step with the most live bytes.
struct Timeline {
  Timeline(const Lifetimes& lifetimes, std::size_t first_step, std::size_t last_step);

  /// The left edge of a column, or for their number the right edge of the last.
  int x(std::size_t column) const;
  /// The first column that shows this step or a later one, or else their number.
  std::size_t column_from(std::size_t step) const;
  /// The column whose share of the steps includes this one.
  std::size_t column_around(std::size_t step) const;

  std::size_t first;
  std::size_t last;
  std::vector<std::size_t> shown;  ///< The step of each column.
  std::size_t peak_column = 0;
};

/// The y axis of one plot.
struct Scale {
  int top = 0;
  int height = 0;
  std::uint64_t bytes = 1;  ///< At the top.

  double pixels(double amount) const { return amount * height / static_cast<double>(bytes); }
  int y(double amount) const;
};

struct Band {
  const Buffer* buffer = nullptr;  ///< Null for several that are too small to tell apart.
  Buffer::Kind kind = Buffer::Kind::activation;
  std::string path;
  int y_at_peak = -1;  ///< Of its middle, if it is live there.
};

/// The live buffers on top of each other, so that the upper edge is their total.
std::vector<Band> stacked_bands(const Lifetimes& lifetimes, const Timeline& timeline,
                                const Scale& scale);

/// The buffers of one arena, at their offsets.
std::vector<Band> placed_bands(const Lifetimes& lifetimes, std::size_t arena,
                               const Timeline& timeline, const Scale& scale);

/// A strip over the columns in which a buffer of unknown size is live.
std::string unknown_strip(const Lifetimes& lifetimes, const Timeline& timeline, int top,
                          int height);

}  // namespace irlens::render::chart
