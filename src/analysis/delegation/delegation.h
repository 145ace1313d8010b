#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/select/operator_uses.h"
#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

class Operators;

/// What runs where, over all methods, their control-flow bodies and the model's functions.
struct Delegation {
  /// The tensors that go into a call, or come out of it.
  struct Crossing {
    std::uint64_t tensors = 0;
    std::optional<std::uint64_t> bytes = 0;
    std::optional<std::uint64_t> max_bytes = 0;  ///< Known also where sizes are only bounded.

    void add(const Crossing& other);
  };
  struct Partitions {
    std::uint64_t calls = 0;
    std::optional<std::uint64_t> operators = 0;          ///< Those of the source program.
    std::optional<std::uint64_t> payload_operators = 0;  ///< The backend's own.
    Crossing inputs;
    Crossing outputs;

    void add(const Partitions& other);
  };
  struct Call : Partitions {
    NodeId node = NodeId::none;
    std::string_view backend;
  };

  explicit Delegation(const Model& model, const Selection& selection = {});
  Delegation(const Delegation&) = delete;
  Delegation& operator=(const Delegation&) = delete;

  std::vector<Call> calls;
  std::map<std::string_view, Partitions> backends;
  Partitions total;
  OperatorUses fallback;
  // These two are complete only if `total.operators` and `total.payload_operators` are known.
  OperatorUses delegated;
  OperatorUses payload;
};

/// Whether anything is placed on a backend, or was refused by one.
bool is_partitioned(const Model& model);

/// False for constants, static views, `getitem` and PyTorch's control flow. A node that runs a
/// kernel outside every delegate is a fallback.
bool runs_a_kernel(const Operators& operators, const Node& node);

/// Why the partitioners left a node, or empty if they did not say.
std::string rejection_reason(const Node& node);

/// The path of the node's module, or of the nearest enclosing node that has one. Empty for the
/// root.
std::string_view module_of(const Model& model, const Node& node);

/// `not delegated: its reason, in layers.0, from model.py:42`, or as much of that as is known.
std::string location_text(const Model& model, const Node& node);

}  // namespace irlens
