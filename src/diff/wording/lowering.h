#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/operators.h"
#include "irlens/diff.h"

namespace irlens {

/// The first delegate call that one of these nodes is, or is inside of. Null if there is none.
const Node* delegate_among(const Model& model, const std::vector<NodeId>& nodes);

namespace diffing {

constexpr std::string_view kConversionsAdded = "added to change layouts or types";
constexpr std::string_view kConversionsRemoved = "removed that only changed layouts or types";

inline bool only_converts(OperatorKind kind) {
  return kind == OperatorKind::layout || kind == OperatorKind::conversion;
}

/// One thing that a compiler did to a pair.
struct Action {
  /// `delegated to XnnpackBackend`, `Conv + Relu fused into FusedConv`
  std::string text;
  /// If there are any, the text lacks a subject. It is said once for all such nodes,
  /// whatever their operators.
  std::vector<NodeId> counted;
  /// The pair's differences are told with this one.
  bool is_main = false;
  int side = 0;  ///< The model that `counted` is of.
};

/// For a pair of a graph that `is_lowered`.
std::vector<Action> actions_of(const Diff& diff, const Pair& pair,
                               const std::array<Operators, 2>& operators);

}  // namespace diffing
}  // namespace irlens
