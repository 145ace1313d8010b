#pragma once

#include <cstdint>
#include <optional>

#include "irlens/model.h"

// Facts about operators that decide whether two spellings of a node compute the same.
namespace irlens {

/// If the attribute is an axis of the node's first operand and that operand's rank is known, the
/// same axis counted from the other end: 2 for -1 at rank 3, and -1 for 2.
std::optional<std::int64_t> axis_from_other_end(const Model& model, const Node& node,
                                                const Attribute& attribute);

/// Whether its results depend on how an operand is laid out in memory, as those of `as_strided` do.
bool reads_strides(const Model& model, const Node& node);

}  // namespace irlens
