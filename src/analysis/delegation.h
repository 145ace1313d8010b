#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens {

struct OperatorUse {
  std::string name;     ///< Its functional name.
  std::string spelled;  ///< As the model has it, without a domain.
  /// One for each occurrence. One that has no node of its own has its delegate call.
  std::vector<NodeId> nodes;
  /// Those that run no kernel: static views, `getitem`, constants and PyTorch's control flow.
  std::vector<NodeId> free_nodes;
};

/// Operators by their key.
class OperatorUses {
 public:
  void add(std::string_view domain, std::string_view op, NodeId node, bool is_free = false);
  /// Sorted by name.
  std::vector<const OperatorUse*> sorted() const;
  std::uint64_t count() const { return count_; }

 private:
  std::map<std::string, OperatorUse> uses_;
  std::unordered_map<std::string, OperatorUse*> by_spelling_;
  std::uint64_t count_ = 0;
};

/// What runs where, over all methods and their control-flow bodies.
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
    std::optional<std::uint64_t> operators = 0;          ///< Of the source program.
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
  // These two are whole only where `total` has their number.
  OperatorUses delegated;
  OperatorUses payload;
};

/// A finished ExecuTorch program, alone or in a bundle.
inline bool is_pte(const Model& model) { return model.info().format.ends_with("pte"); }
bool is_executorch(const Model& model);

/// Whether anything is placed on a backend, or was refused by one.
bool is_partitioned(const Model& model);

/// Outside a delegate, such a node is a fallback.
bool runs_a_kernel(const Node& node);

/// Why the partitioners left a node, or empty if they did not say.
std::string rejection_reason(const Node& node);

/// `not delegated: its reason, from model.py:42`, or as much of that as is known.
std::string whereabouts(const Model& model, const Node& node);

}  // namespace irlens
