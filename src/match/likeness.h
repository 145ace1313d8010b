#pragma once

#include "match/matching.h"

namespace irlens::matching {

enum class Kinship : std::uint8_t { none, kind, family, same };

/// The evidence that two nodes, neither of them matched yet, are one.
struct Likeness {
  Likeness(const Matching& matching, NodeId a, NodeId b);

  Kinship kinship = Kinship::none;
  int score = 0;
  // Matched neighbours that both have, and that only one has.
  int shared_operands = 0;
  int shared_users = 0;
  int conflicts = 0;
};

Kinship kinship_of(const Features& a, const Features& b);

}  // namespace irlens::matching
