#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// One operator, and where a model uses it.
struct OperatorUse {
  std::string name;                    ///< `aten.add.Tensor`, also for `aten::add.out`.
  std::vector<std::string> spellings;  ///< As the model has it, with the domain.
  /// One for each occurrence. An operator that is known only from an ETRecord is listed with its
  /// delegate call.
  std::vector<NodeId> nodes;
  /// The occurrences that run no kernel: static views, `getitem`, constants and PyTorch's control
  /// flow.
  std::vector<NodeId> free_nodes;
};

/// Groups nodes by operator. All spellings of an operator, at any stage, are one group.
class OperatorUses {
 public:
  OperatorUses() = default;
  OperatorUses(OperatorUses&&) = default;

  void add(const Model& model, NodeId id, bool is_free = false);
  /// Adds what an ETRecord says went into a delegate call. Returns false if it says nothing.
  bool add_edge_origins(const Model& model, NodeId call);
  /// Adds the operator that a higher-order operator is given to run, if there is one.
  void add_wrapped(const Model& model, NodeId id);

  /// Sorted by name.
  std::vector<const OperatorUse*> sorted() const;
  std::uint64_t count() const { return count_; }

 private:
  void add_named(std::string_view name, std::string spelling, NodeId node, bool is_free);

  std::map<std::string, OperatorUse> uses_;
  std::unordered_map<std::string, OperatorUse*> by_spelling_;
  std::uint64_t count_ = 0;
};

/// All that a pattern can find: the nodes of every graph in view, and the operators that they wrap
/// or were made from. None counts as free.
OperatorUses all_operators(const Model& model);

}  // namespace irlens
