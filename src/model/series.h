#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/ids.h"

namespace irlens {

/// How the numbers of several nodes give one number for their module. For a `ratio`, that is the
/// sum of their numerators over the sum of their denominators.
enum class Fold : std::uint8_t { sum, max, min, ratio };

/// A number as far as it is known. There are four cases:
///
///     number  is_partial  shown as
///     yes     no          1.5 M
///     yes     yes         1.5 M + ?   a part is unknown
///     no      yes         ?           all of it is unknown
///     no      no          (nothing)   it does not apply, as weight bytes to a Relu
struct Figure {
  std::optional<double> number;
  bool is_partial = false;
  double denominator = 0;  ///< Only for a ratio, which has no number if it is partial.

  bool is_empty() const { return !number && !is_partial; }
  /// The result is partial if either is. A NaN wins under every fold, so that it is never hidden.
  void add(const Figure& other, Fold fold);
};

namespace units {
constexpr std::string_view kMilliseconds = "ms";
constexpr std::string_view kBytes = "bytes";
constexpr std::string_view kMacs = "MACs";
constexpr std::string_view kMacsPerByte = "MACs/byte";
constexpr std::string_view kMacsPerSecond = "MAC/s";
constexpr std::string_view kBytesPerSecond = "B/s";
constexpr std::string_view kCycles = "cycles";
}  // namespace units

/// A number on each node or value of one model: time, work, bytes, or the user's own numbers.
struct Series {
  /// A part of the total that belongs to no node, such as the weights that nothing uses.
  struct Unassigned {
    std::string name;  ///< Such as `(unused)`.
    Figure figure;
  };

  std::string name;   ///< For options and JSON: `weight_bytes`. Printable, like all text here.
  std::string title;  ///< For headings and legends: `Weight bytes`.
  std::string unit;   ///< One of `units`, any other word, or empty.
  Fold fold = Fold::sum;
  /// By NodeId, for every node. A loop or a delegate call does not repeat the figures of the nodes
  /// inside it, so any set of nodes can be folded without counting something twice.
  std::vector<Figure> nodes;
  /// By ValueId, or empty for a series on nodes. A node then has the fold of its results.
  std::vector<Figure> values;
  std::vector<Unassigned> unassigned;
  /// Why some figures are partial. Each is a sentence without its full stop.
  std::vector<std::string> gaps;
  /// True for the user's numbers if their file does not say how they fold.
  bool is_fold_assumed = false;
  /// For a profile: how it was measured, as sentences without the last full stop.
  std::string method;
  /// Its numbers span many orders of magnitude, as errors do.
  bool is_logarithmic = false;

  const Figure& operator[](NodeId id) const { return nodes[row(id)]; }
  Figure fold_over(std::span<const NodeId> ids) const;

  /// `0.0614 ms`, `97.5 MiB`, `4.09 G`
  std::string text(double number) const;
  /// The same with the marks for what is unknown. Empty for an empty figure.
  std::string text(const Figure& figure) const;
};

/// Whether it has no fraction, and is small enough for a double to hold it exactly.
bool is_whole_number(double number);

/// `sum`, `max`, `min` or `ratio`.
std::string_view to_string(Fold fold);

}  // namespace irlens
