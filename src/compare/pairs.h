#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "compare/candidates.h"

namespace irlens::comparing {

/// Two values that were measured against each other.
struct ValuePair {
  /// The error as blame sees it: 1 or more is as bad as it gets. Indices and flags are either
  /// right or wrong, so for them it comes from the share that differs.
  double level() const;
  bool is_broken() const { return shapes_differ || sums.non_finite() > 0; }
  const dumps::DumpedTensor& tensor(std::size_t side) const {
    return *measurement.sides[side].tensor;
  }

  ValueId a = ValueId::none;
  ValueId b = ValueId::none;
  Trust trust = Trust::likely;
  bool is_output = false;
  bool is_discrete = false;
  bool shapes_differ = false;
  bool is_rearranged = false;  ///< They agree only in another order than they should have.
  bool is_transposed = false;  ///< They agree in another order of axes, as they may have to.
  bool is_returned = false;    ///< An output is a view or a conversion of it.
  Measurement measurement;
  Sums sums;
  std::shared_ptr<const dumps::DumpedTensor> stored;  ///< If `a` is a weight and not in the dump.
};

/// Takes the candidate and the layout that agree best. A value without a usable one gets no pair.
std::vector<ValuePair> measure_pairs(const Proposal& proposal, const Programs& programs,
                                     const std::array<const dumps::Run*, 2>& runs,
                                     std::optional<Tolerance> tolerance);

}  // namespace irlens::comparing
