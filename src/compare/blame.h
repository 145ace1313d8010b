#pragma once

#include <cstddef>
#include <vector>

#include "compare/judgement.h"

namespace irlens::comparing {

struct Blame {
  std::vector<ValuePair> pairs;       ///< Without the unsure ones.
  std::vector<Judgement> judgements;  ///< One for each.
  std::vector<std::size_t> suspects;  ///< The pairs where an error comes in, the likeliest first.
  std::vector<ValueId> unsure;
};

/// `at_least` is the precision that every operator is taken to have at best.
Blame assign_blame(std::vector<ValuePair> pairs, const Programs& programs,
                   const Precision& at_least);

}  // namespace irlens::comparing
