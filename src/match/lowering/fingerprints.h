#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "match/lowering/anchors.h"

namespace irlens::matching {

/// Compares the weights of products by statistics that survive transposing and quantizing.
class Fingerprints {
 public:
  explicit Fingerprints(const FlatGraphs& graphs) : graphs_(graphs) {}

  /// The pairs of these steps whose weights are much closer to each other than to any others.
  std::vector<std::array<Index, 2>> pairs_among(const std::array<std::vector<Index>, 2>& steps);
  /// Whether both weights have the same elements, in any order. Empty if one cannot be read, or if
  /// converting it may hide the difference.
  std::optional<bool> are_equal(Index a, Index b);

 private:
  using Fingerprint = std::array<double, 4>;
  const std::optional<Fingerprint>& of(int side, Index step);

  const FlatGraphs& graphs_;
  std::array<std::map<ValueId, std::optional<Fingerprint>>, 2> known_;
};

}  // namespace irlens::matching
