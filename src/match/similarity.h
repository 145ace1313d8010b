#pragma once

#include "match/matching.h"

namespace irlens::matching {

/// How closely two operators are related, from least to most.
enum class Relation : std::uint8_t { unrelated, same_kind, same_family, same_operator };

Relation relation_of(const Features& a, const Features& b);

/// How likely it is that two free nodes correspond, given what is matched so far.
struct Similarity {
  Similarity(const Matching& matching, NodeId a, NodeId b);

  Relation relation = Relation::unrelated;
  int score = 0;            ///< The sum of the points in scores.h.
  int shared_operands = 0;  ///< Matched groups and inputs that both read.
  int shared_users = 0;     ///< Matched groups that read both.
  int conflicts = 0;        ///< How often both have a matched neighbour, but not the same one.
};

}  // namespace irlens::matching
