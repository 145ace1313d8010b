#include "formats/executorch/memory_plan.h"

#include <algorithm>

namespace irlens::executorch {

std::vector<MemoryPlan::Block> MemoryPlan::take(EValueId evalue, ValueId value, ValueId state) {
  const auto allocation = evalues_.allocation(evalue);
  if (!allocation) return {};
  const auto arena = allocation->first;
  const std::uint64_t begin = allocation->second;
  const std::uint64_t end = begin + std::min(evalues_.byte_size(evalue), UINT64_MAX - begin);
  const auto split_at = [&](std::uint64_t offset) {
    const auto after = blocks_.lower_bound({arena, offset});
    if (after == blocks_.begin()) return;
    auto& [start, block] = *std::prev(after);
    if (start.first != arena || block.end <= offset) return;
    blocks_.emplace(Allocation{arena, offset}, block);
    block.end = offset;
  };
  split_at(begin);
  split_at(end);
  std::vector<Block> before;
  for (auto at = blocks_.lower_bound(*allocation);
       at != blocks_.end() && at->first < Allocation{arena, end}; at = blocks_.erase(at))
    before.push_back(at->second);
  blocks_.emplace(*allocation, Block{end, value, state});
  return before;
}

bool MemoryPlan::is_inside(GraphId inner, GraphId outer) const {
  while (inner != outer && builder_[inner].parent != NodeId::none)
    inner = builder_[builder_[inner].parent].graph;
  return inner == outer;
}

void MemoryPlan::mark_overwritten(ValueId value) {
  for (std::vector pending{value}; !pending.empty();) {
    const ValueId next = pending.back();
    pending.pop_back();
    if (!overwritten_.insert(next).second) continue;
    for (auto [at, end] = views_.equal_range(next); at != end; ++at) pending.push_back(at->second);
  }
}

void MemoryPlan::fill(EValueId evalue, ValueId value, bool is_written_by_row) {
  const GraphId graph = builder_[value].graph;
  for (const Block& lost : take(evalue, value, ValueId::none)) {
    // The two sides of a branch share their bytes, as only one of them runs.
    const GraphId other_graph = builder_[lost.value].graph;
    if (is_inside(graph, other_graph) || is_inside(other_graph, graph))
      mark_overwritten(lost.value);
    if (is_written_by_row && builder_[graph].role == Graph::Role::body &&
        is_inside(other_graph, graph))
      mark_overwritten(value);
    if (lost.state != ValueId::none)
      builder_.extend(builder_[value].metadata, "written_to", Reference{builder_[lost.state].name});
  }
}

void MemoryPlan::change(EValueId evalue, ValueId value) {
  const std::vector<Block> before = take(evalue, value, ValueId::none);
  const auto allocation = evalues_.allocation(evalue);
  if (!allocation || before.empty()) return;
  ValueId& state = blocks_.at(*allocation).state = before.front().state;
  if (const auto found = unwritten_.find(before.front().value); found != unwritten_.end()) {
    state = found->first;
    if (found->second) builder_.extend(builder_[state].metadata, "overwritten", true);
  }
}

void MemoryPlan::keep(EValueId evalue, ValueId state) {
  if (state == ValueId::none) return;
  const bool is_stored = builder_[state].kind == Value::Kind::weight;
  const bool was_used = !take(evalue, state, is_stored ? state : ValueId::none).empty();
  if (!is_stored) {
    unwritten_[state] = was_used;
  } else if (was_used) {
    mark_overwritten(state);
  }
}

void MemoryPlan::share(ValueId base, ValueId view) {
  views_.emplace(base, view);
  if (is_overwritten(base)) mark_overwritten(view);
}

}  // namespace irlens::executorch
