#pragma once

#include <cstdint>
#include <vector>

#include "compare/measure.h"
#include "compare/program.h"
#include "dumps/run.h"

namespace irlens::comparing {

enum class Trust : std::uint8_t {
  guess,   ///< It counts only if the numbers agree.
  likely,  ///< It counts unless later values contradict it.
  certain,
};

/// A value of the first model that may hold the same as one of the second.
struct Candidate {
  ValueId a = ValueId::none;
  Trust trust = Trust::likely;
  bool keeps_order = false;  ///< The elements should come in the same order.
  bool is_fixed = false;     ///< No other order, and no other candidate, is to be tried.
  /// What the first model clamps it to, if the second leaves that to the quantizing that follows.
  std::optional<Range> clamp;
};

struct Candidates {
  ValueId b = ValueId::none;
  bool is_output = false;
  std::vector<Candidate> all;  ///< The likeliest first. Each is dumped, or is a stored weight.
};

struct Proposal {
  std::vector<Candidates> values;  ///< For each dumped value, in the order of computing.
  std::vector<ValueId> lacking;    ///< The outputs that only the first model has.
  std::vector<ValueId> outputs;    ///< Those of the second model that the first has too.
};

/// The inputs that are compared with each other, so that a run can give them the same numbers.
std::vector<std::array<ValueId, 2>> paired_inputs(const Model& a, const Model& b);

Proposal propose_pairs(const matching::Matching& matching, const Programs& programs,
                       const std::array<const dumps::Run*, 2>& runs);

}  // namespace irlens::comparing
