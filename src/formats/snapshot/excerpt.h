#pragma once

#include <cstdint>
#include <vector>

#include "irlens/model.h"
#include "irlens/selection.h"

namespace irlens::snapshot_format {

/// The rows of one table that a snapshot holds, renumbered in their old order.
template <class Id>
class Kept {
 public:
  explicit Kept(std::size_t count) : numbers_(count, kDropped) {}

  /// Whether the row is newly kept.
  bool keep(Id id) {
    if (id == Id::none || contains(id)) return false;
    numbers_[row(id)] = 0;
    return true;
  }
  void renumber() {
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      if (numbers_[i] == kDropped) continue;
      numbers_[i] = static_cast<std::uint32_t>(ids_.size());
      ids_.push_back(static_cast<Id>(i));
    }
  }

  bool contains(Id id) const { return id != Id::none && numbers_[row(id)] != kDropped; }
  std::uint32_t number(Id id) const { return numbers_[row(id)]; }
  const std::vector<Id>& ids() const { return ids_; }

 private:
  static constexpr std::uint32_t kDropped = UINT32_MAX;
  std::vector<std::uint32_t> numbers_;
  std::vector<Id> ids_;
};

/// The part of a model that a selection needs in order to stand alone. Only the main graph is cut:
/// what crosses the cut becomes its inputs, weights and outputs, and subgraphs stay whole.
class Excerpt {
 public:
  Excerpt(const Model& model, const Selection& selection);

  Value::Kind kind_of(ValueId id) const;

  Kept<GraphId> graphs;
  Kept<NodeId> nodes;
  Kept<ValueId> values;
  Kept<TensorId> tensors;
  Kept<TraceId> traces;
  std::vector<Port> main_inputs;
  std::vector<Port> main_outputs;
  std::vector<ValueId> main_weights;

 private:
  void keep_graph(GraphId id);
  void keep_node(NodeId id);
  void keep_value(ValueId id);
  void keep_tensor(TensorId id);
  void keep_referenced(const AttributeValue& value);
  void find_boundary();

  const Model& model_;
  std::vector<GraphId> pending_;
};

}  // namespace irlens::snapshot_format
