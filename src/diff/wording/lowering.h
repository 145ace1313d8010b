#pragma once

#include <string>
#include <vector>

#include "irlens/diff.h"

namespace irlens {

/// The first delegate call that one of these nodes is, or is inside of. Null if there is none.
const Node* delegate_among(const Model& model, const std::vector<NodeId>& nodes);

namespace diffing {

/// One thing that a compiler did to a pair.
struct Action {
  /// `delegated to XnnpackBackend`, `Conv + Relu fused into FusedConv`
  std::string text;
  /// If there are any, the text lacks a subject. It is said once for all such nodes of the first
  /// model, whatever their operators.
  std::vector<NodeId> counted;
  /// The pair's differences are told with this one.
  bool is_main = false;
};

/// For a pair of a graph that `is_lowered`.
std::vector<Action> actions_of(const Diff& diff, const Pair& pair);

}  // namespace diffing
}  // namespace irlens
