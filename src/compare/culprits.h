#pragma once

#include <string>
#include <vector>

#include "compare/blame.h"
#include "irlens/compare.h"

namespace irlens::comparing {

/// One for each of the suspects, but at most a few.
std::vector<Culprit> name_culprits(const Blame& blame, const matching::Matching& matching,
                                   const Programs& programs);

/// What the numbers say about how a pair went wrong, or nothing. `stretch` is what computed it.
std::string cause_of(const ValuePair& pair, const Judgement& judgement, const Program& program,
                     const std::vector<NodeId>& stretch);

}  // namespace irlens::comparing
