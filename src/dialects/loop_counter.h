#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "dialects/subgraph_calls.h"
#include "irlens/model.h"

namespace irlens {

/// The size of one axis of a value, if the model fixes it. A negative axis counts from the end.
std::optional<std::uint64_t> static_extent(const Model& model, ValueId value, std::int64_t axis);

/// Induction variable analysis for one loop. It follows the integers that are constant or grow by a
/// constant step with each trip, and gives up on anything else or after a bounded number of steps.
class LoopCounter {
 public:
  static constexpr std::uint64_t kNever = UINT64_MAX;

  /// `body` is the index of the body among the loop's subgraphs.
  LoopCounter(const Model& model, const Node& loop, std::size_t body);

  /// An integer from outside the loop that is the same in every run.
  std::optional<std::int64_t> fixed_number(ValueId value);
  /// The first trip, from 0, in which a Boolean of the body or the condition has this value.
  std::optional<std::uint64_t> first_trip_with(ValueId test, bool wanted);

 private:
  struct CallFrame {
    const Node* node;
    const CallFrame* outer;
  };
  /// A value, or one item of it if it is a tuple, with the stack of calls that led to it.
  struct Ref {
    ValueId value = ValueId::none;
    std::optional<std::size_t> item;
    const CallFrame* call = nullptr;
  };
  /// `start + step * trip`, plus the state that is being solved for if `is_relative`.
  struct Affine {
    std::int64_t start = 0;
    std::int64_t step = 0;
    bool is_relative = false;
  };

  bool is_state(const Ref& ref) const;
  std::optional<Ref> result_of(GraphId graph, std::size_t index, const CallFrame* call) const;
  std::optional<Ref> leave_graph(const Ref& ref) const;
  std::optional<Ref> definition_of(Ref ref);
  std::optional<Affine> state(const Ref& ref);
  std::optional<Affine> operand(const Ref& result, std::size_t index);
  std::optional<Affine> extent(const Ref& result);
  std::optional<Affine> affine_form(const Ref& start);
  std::optional<std::uint64_t> first_trip_with(const Ref& start, bool wanted);

  const Model& model_;
  const Node& loop_;
  Control control_;
  GraphId body_;
  std::vector<ValueId> initial_values_;
  std::optional<std::size_t> solving_;
  std::deque<CallFrame> calls_;
  static constexpr int kMaxSteps = 400;
  int steps_left_ = kMaxSteps;
};

}  // namespace irlens
