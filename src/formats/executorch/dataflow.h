#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/executorch/memory_plan.h"
#include "formats/executorch/program_file.h"
#include "formats/executorch/slot_table.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {

/// Knows which value each slot holds as a method runs, so that every write is a new value.
class Dataflow {
 public:
  /// An implied node whose subgraphs are the sides of a branch, or the body of a loop.
  struct Join {
    NodeId node;
    GraphDraft* outer;
    std::deque<GraphDraft> sides;
    std::vector<ValueId> results;
  };

  struct Binding {
    ValueId value = ValueId::none;
    std::optional<std::size_t> merge;  ///< Becomes a result of a Join if anything reads it.
    ValueId base = ValueId::none;      ///< Set if the slot shows whatever its bytes last held.
  };
  using Changes = std::map<SlotId, Binding>;

  Dataflow(Builder& builder, ProgramFile& file, const SlotTable& slots, GraphDraft& method);

  MemoryPlan& plan() { return plan_; }

  bool is_written(SlotId slot) const { return bindings_.contains(slot); }
  /// Whether it is a tensor that nothing has stored, written or read yet.
  bool is_blank(SlotId slot) const;
  /// Gives `none` for the empty tensor that stands for an argument that is left out.
  ValueId read(SlotId slot, GraphDraft& here);
  /// The same, but there always is a value.
  ValueId require(SlotId slot, GraphDraft& here);

  ValueId new_value(SlotId slot, GraphDraft& here);
  ValueId new_input(SlotId slot, GraphDraft& here);
  /// The slot, and the bytes that are planned for it, now hold the value.
  void write(SlotId slot, ValueId value);
  void write_in_place(SlotId slot, ValueId value);
  /// For a view, which leaves the bytes as they are.
  void rename(SlotId slot, ValueId value) { bind(slot, {value}); }

  /// The value whose bytes an unwritten slot would show. `none` if there is none of its size.
  ValueId value_behind(SlotId slot) const;
  bool has_readers(ValueId value) const { return read_values_.contains(value); }

  Join& add_join(NodeId node, GraphDraft& outer);
  std::size_t mark() const { return undo_.size(); }
  /// Takes back all writes since the mark, and returns where they had led.
  Changes undo_to(std::size_t mark);
  /// Takes what each side changed.
  void merge(Join& join, const std::vector<Changes>& sides);
  /// Completes the joins.
  void finish();

 private:
  struct Merge {
    Join* join;
    SlotId slot;
    std::vector<Binding> sides;
    ValueId value = ValueId::none;
  };

  std::optional<SlotId> owner_of_bytes(SlotId slot) const;
  std::string next_name(SlotId slot);
  void describe(ValueId value, SlotId slot);
  void bind(SlotId slot, const Binding& binding);
  ValueId resolve(const Binding& binding);
  ValueId weight(SlotId slot);
  ValueId first_value(SlotId slot);
  ValueId own_value(SlotId slot);
  ValueId tensor_value(SlotId slot, GraphDraft& here);

  Builder& builder_;
  ProgramFile& file_;
  const SlotTable& slots_;
  GraphDraft& method_;
  MemoryPlan plan_;
  std::map<SlotId, Binding> bindings_;
  std::vector<std::pair<SlotId, std::optional<Binding>>> undo_;
  std::map<SlotId, ValueId> first_values_;
  std::map<TensorId, ValueId> weights_;
  std::map<Place, SlotId> last_writers_;
  std::map<SlotId, unsigned> versions_;
  std::set<ValueId> read_values_;
  std::deque<Join> joins_;
  std::deque<Merge> merges_;
};

}  // namespace irlens::executorch
