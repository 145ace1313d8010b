#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "dialects/operators.h"
#include "irlens/model.h"

namespace irlens {

/// Where a result of a node is kept.
struct ResultStorage {
  enum class Kind : std::uint8_t {
    own,           ///< In memory of its own.
    view,          ///< In that of the operand.
    view_or_copy,  ///< Either of those, as the runtime or the strides decide.
    reuse,         ///< In that of any operand of its size that is not needed again, or its own.
    tuple,         ///< It only holds the operands.
    item,          ///< It is an item of the tuple that the operand is.
    weight,        ///< It is a weight that the node looks up.
    state,         ///< It lasts from one run of the model to the next.
    update,        ///< In a state that is no operand.
  };

  Kind kind = Kind::own;
  std::size_t operand = 0;
  std::size_t item = 0;
};

/// One entry for each of the node's outputs.
std::vector<ResultStorage> result_storage(const Model& model, const Operators& operators,
                                          const Node& node);

/// How the runtime of a graph treats memory.
struct MemoryRules {
  MemoryRules(const Model& model, GraphId entry);

  /// What depends on weights alone is computed before the model runs.
  bool folds_constants = true;
  /// A sequence is a tuple, whose type lists each item.
  bool has_tuples = false;
  /// The body of a `while` works in the memory of the loop's operands.
  bool loops_in_place = false;
  /// By input: the caller keeps it for the whole run.
  std::vector<bool> keeps_input;
};

/// Whether the node's subgraphs run as one kernel, which stores nothing in between.
bool is_fused_kernel(const Node& node);

/// The working memory of a delegate call.
struct DelegateScratch {
  std::optional<std::uint64_t> bytes;
  /// It is the arena of the whole graph, so the tensors that are live lie inside it.
  bool holds_tensors = false;
};
DelegateScratch delegate_scratch(const Node& call);

/// The size of a tensor, with each bounded size such as `<=8` at its bound.
std::optional<std::uint64_t> most_bytes(const Type& type);

/// The size of a state. That of a resource variable shows only where it is read or assigned.
std::optional<std::uint64_t> state_bytes(const Model& model, ValueId state);

}  // namespace irlens
