#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "formats/executorch/evalue_table.h"

namespace irlens::executorch {

/// Tracks which value each range of planned memory holds as a method runs, to find tensors that are
/// overwritten while still in use. Apart from that, offsets do not affect results.
class MemoryPlan {
 public:
  MemoryPlan(Builder& builder, const EValueTable& evalues) : builder_(builder), evalues_(evalues) {}

  /// A new value takes over the EValue's bytes. A value that a loop writes row by row needs its
  /// bytes during all iterations.
  void fill(EValueId evalue, ValueId value, bool is_written_by_row = false);
  /// A kernel changes the EValue's bytes in place.
  void change(EValueId evalue, ValueId value);
  /// Records that the EValue is read before anything writes it, so it is state.
  void keep(EValueId evalue, ValueId state);
  /// Records that `view` shares the bytes of `base`.
  void share(ValueId base, ValueId view);

  bool is_overwritten(ValueId value) const { return overwritten_.contains(value); }

 private:
  struct Block {
    std::uint64_t end;
    ValueId value;
    ValueId state = ValueId::none;  ///< What the method's next run will find here.
  };

  /// Assigns the EValue's bytes to `value`, and returns the blocks that held them before.
  std::vector<Block> take(EValueId evalue, ValueId value, ValueId state);
  bool is_inside(GraphId inner, GraphId outer) const;
  void mark_overwritten(ValueId value);

  Builder& builder_;
  const EValueTable& evalues_;
  std::map<Allocation, Block> blocks_;  // None overlap.
  std::multimap<ValueId, ValueId> views_;
  std::set<ValueId> overwritten_;
  // Values that were read before any write. They are a kernel's scratch memory, unless a kernel
  // changes them in place. The flag says whether another value had those bytes before.
  std::map<ValueId, bool> unwritten_;
};

}  // namespace irlens::executorch
