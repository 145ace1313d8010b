#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/executorch/evalue_table.h"
#include "formats/executorch/memory_plan.h"
#include "formats/executorch/program_file.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {

/// Converts a method to static single assignment (SSA) form. It tracks which Value each EValue
/// holds as the method runs, so that every write makes a new Value. Where branches meet, a phi is
/// made only if something reads it.
class Dataflow {
 public:
  /// An implied node whose subgraphs are the sides of a branch, or the body of a loop.
  struct ControlFlow {
    NodeId node;
    GraphDraft* outer;
    std::deque<GraphDraft> sides;
    std::vector<ValueId> results;
  };

  struct Binding {
    ValueId value = ValueId::none;
    /// Index into `phis_`. The phi becomes a result of its ControlFlow node if anything reads it.
    std::optional<std::size_t> phi;
    ValueId base = ValueId::none;  ///< Set if the EValue is a view of whatever its bytes held last.
  };
  using Changes = std::map<EValueId, Binding>;

  Dataflow(Builder& builder, ProgramFile& file, const EValueTable& evalues, GraphDraft& method);

  MemoryPlan& plan() { return plan_; }

  bool is_written(EValueId evalue) const { return bindings_.contains(evalue); }
  /// Whether it is a tensor that nothing has stored, written or read yet.
  bool is_uninitialized(EValueId evalue) const;
  /// The EValue's current value. `none` for the empty tensor that stands for an omitted argument.
  ValueId read(EValueId evalue, GraphDraft& graph);
  /// Like `read`, but adds a constant node where `read` would give `none`.
  ValueId require(EValueId evalue, GraphDraft& graph);

  ValueId new_value(EValueId evalue, GraphDraft& graph);
  ValueId new_input(EValueId evalue, GraphDraft& graph);
  /// The EValue, and the bytes that are planned for it, now hold the value.
  void write(EValueId evalue, ValueId value);
  void write_in_place(EValueId evalue, ValueId value);
  /// For a view, which leaves the bytes as they are.
  void rename(EValueId evalue, ValueId value) { bind(evalue, {value}); }

  /// The value that an unwritten EValue would be a view of. `none` if there is none of its size.
  ValueId value_in_same_bytes(EValueId evalue) const;
  bool has_readers(ValueId value) const { return read_values_.contains(value); }

  ControlFlow& add_control_flow(NodeId node, GraphDraft& outer);
  std::size_t mark() const { return undo_.size(); }
  /// Undoes all writes since the mark, and returns the bindings that they had made.
  Changes undo_to(std::size_t mark);
  /// Joins the sides of a branch or a loop, given what each of them changed.
  void merge(ControlFlow& control, const std::vector<Changes>& sides);
  /// Gives the control-flow nodes their results, and finishes their subgraphs.
  void finish();

 private:
  struct Phi {
    ControlFlow* control;
    EValueId evalue;
    std::vector<Binding> sides;
    ValueId value = ValueId::none;
  };

  std::optional<EValueId> owner_of_bytes(EValueId evalue) const;
  std::string next_name(EValueId evalue);
  void describe(ValueId value, EValueId evalue);
  void bind(EValueId evalue, const Binding& binding);
  ValueId resolve(const Binding& binding);
  ValueId weight(EValueId evalue);
  ValueId first_value(EValueId evalue);
  ValueId own_value(EValueId evalue);
  ValueId tensor_value(EValueId evalue, GraphDraft& graph);

  Builder& builder_;
  ProgramFile& file_;
  const EValueTable& evalues_;
  GraphDraft& method_;
  MemoryPlan plan_;
  std::map<EValueId, Binding> bindings_;
  std::vector<std::pair<EValueId, std::optional<Binding>>> undo_;
  std::map<EValueId, ValueId> first_values_;
  std::map<TensorId, ValueId> weights_;
  std::map<Allocation, EValueId> last_writers_;
  std::map<EValueId, unsigned> versions_;
  std::set<ValueId> read_values_;
  std::deque<ControlFlow> control_flows_;
  std::deque<Phi> phis_;
};

}  // namespace irlens::executorch
