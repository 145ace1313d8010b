#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// How a node runs its subgraphs.
enum class Control : std::uint8_t {
  unknown,     ///< Any number of times, as a reduction runs its combiner.
  call,        ///< Each once: a function, a fusion, a payload.
  mention,     ///< Never: `async-done` only refers to what `async-start` ran.
  branch,      ///< One of them.
  for_loop,    ///< Up to a number of trips, while the body's first result is true.
  while_loop,  ///< A condition before each trip.
  until_loop,  ///< Until the body's first result is true.
  scan,        ///< Once for each slice of some operands.
};

Control control_of(const Model& model, const Node& node);

/// Whether it is a branch or loop that the reader could give only one of its two subgraphs.
bool lacks_subgraphs(const Model& model, const Node& node);

/// Whether it ends a loop or a branch that has no subgraph, because its nodes are mixed with all
/// the others, as in a TensorRT network.
bool ends_flat_control(const Node& node);

/// For each input of `node.subgraphs[which]`, the operand that gives its initial value (whole, or
/// slice by slice), or `none`. The list ends where the operands do, and is empty if irlens does not
/// know.
std::vector<ValueId> passed_operands(const Model& model, const Node& node, std::size_t which);

/// Whether it is FX's call of a module, whose operator is then the module's class.
bool calls_module(const Node& node);

}  // namespace irlens
