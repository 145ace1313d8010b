#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/topological_order.h"
#include "irlens/model.h"

namespace irlens {

/// The ids of a table's rows, for range-based loops.
template <class Id>
class IdRange {
 public:
  struct Iterator {
    std::uint32_t at;
    Id operator*() const { return static_cast<Id>(at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };

  explicit IdRange(std::size_t count) : count_(static_cast<std::uint32_t>(count)) {}
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count_}; }

 private:
  std::uint32_t count_;
};

inline IdRange<GraphId> graph_ids(const Model& m) { return IdRange<GraphId>(m.graphs().size()); }
inline IdRange<NodeId> node_ids(const Model& m) { return IdRange<NodeId>(m.nodes().size()); }
inline IdRange<ValueId> value_ids(const Model& m) { return IdRange<ValueId>(m.values().size()); }
inline IdRange<ScopeId> scope_ids(const Model& m) { return IdRange<ScopeId>(m.scopes().size()); }

/// Visits every value that a node depends on: operands that are present, then captures.
template <class Visit>
void for_each_input(const Node& node, Visit visit) {
  for (const Operand& operand : node.inputs) {
    if (operand.value != ValueId::none) visit(operand.value);
  }
  for (const ValueId value : node.captures) visit(value);
}

template <class Visit>
void for_each_producer(const Model& model, NodeId id, Visit visit) {
  for_each_input(model[id], [&](ValueId value) {
    if (model[value].producer != NodeId::none) visit(model[value].producer);
  });
}

template <class Visit>
void for_each_user(const Model& model, NodeId id, Visit visit) {
  for (const ValueId output : model[id].outputs) {
    if (output == ValueId::none) continue;
    for (const NodeId user : model.users(output)) visit(user);
  }
}

/// All nodes in topological order, as far as cycles allow.
std::vector<NodeId> dependency_order(const Model& model, const CycleHandler& on_cycle = nullptr);

/// Indexed by ValueId: the weight or constant that the value is, or is an alias of. Otherwise
/// `none`.
std::vector<ValueId> constant_sources(const Model& model);

/// Whether the node only declares an input of its graph, as HLO's `parameter` does.
bool restates_input(const Model& model, const Node& node);

/// Indexed by ValueId: whether any graph returns the value.
std::vector<bool> graph_outputs(const Model& model);

/// The type in the graph's signature, or the value's type if the signature gives none.
inline const Type& type_of(const Model& model, const Port& port) {
  return port.type.known() ? port.type : model[port.value].type;
}

/// The same, but with what inference adds to the signature.
inline const Type& best_type_of(const Model& model, const Port& port) {
  const Value& value = model[port.value];
  return value.type_inferred && value.tensor == TensorId::none ? value.type : type_of(model, port);
}

/// A value's type without what inference has added. A constant's is that of its tensor.
const Type& stated_type(const Model& model, ValueId id);

/// A graph's inputs without its weights, or its outputs.
std::vector<Port> ports_of(const Model& model, GraphId graph, bool inputs);

/// The innermost scope that holds both.
ScopeId common_scope(const Model& model, ScopeId a, ScopeId b);

}  // namespace irlens
