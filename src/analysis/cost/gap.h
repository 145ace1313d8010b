#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// One reason why a total is incomplete, and the nodes that it applies to. docs/inspect.md
/// describes each cause.
struct Gap {
  enum class Cause : std::uint8_t {
    none,
    shapes,
    formula,
    contents,
    unknown_operator,
    payload,
    dynamic_payload,
    trips,
    branches,
    flat_control,
    recursion,
    overflow,
    weights,
    unread,
  };

  Cause cause = Cause::none;
  std::uint64_t nodes = 0;
  NodeId first = NodeId::none;
  std::map<std::string, std::uint64_t> ops;  ///< How many of the nodes have each operator.
};

/// Adds a node to the gap with this cause, or with `none` only the cause. Keeps `gaps` sorted by
/// cause.
void add_gap(std::vector<Gap>& gaps, const Model& model, Gap::Cause cause, NodeId node);

/// One word, for JSON.
std::string_view to_string(Gap::Cause cause);

/// A printable sentence without its full stop: which nodes, what is missing, and what to do.
std::string to_string(const Model& model, const Gap& gap);

}  // namespace irlens
