#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "executorch_generated.h"
#include "formats/support/flatbuffer.h"

namespace irlens::executorch {

/// What instructions name in place of values. A slot may be written any number of times.
using SlotId = std::int64_t;
/// An arena, and an offset in it.
using Place = std::pair<std::uint32_t, std::uint64_t>;

/// What a method says about its slots. Throws Error for one that it does not have.
class SlotTable {
 public:
  SlotTable(Builder& builder, const stored::Method& method);

  std::size_t size() const { return slots_.size(); }
  const stored::Slot& operator[](SlotId id) const;
  /// Null unless it holds a tensor.
  const stored::TensorSlot* tensor(SlotId id) const { return (*this)[id].content_as_TensorSlot(); }

  /// The items of a list of tensors or integers, where -1 is None. Any other slot is its own.
  std::vector<SlotId> members(SlotId id) const;
  bool is_tensor_list(SlotId id) const;
  /// What a slot that is no tensor holds before anything writes it.
  AttributeValue literal(SlotId id) const;

  /// Bounded sizes read `<=8`, since the file does not say which of them vary.
  Type type(SlotId id) const;
  /// The most that it takes in an arena.
  std::uint64_t byte_size(SlotId id) const;
  /// Empty unless it is a tensor with planned bytes.
  std::optional<Place> place(SlotId id) const;

 private:
  Builder& builder_;
  const flatbuffers::Vector<flatbuffers::Offset<stored::Slot>>& slots_;
  std::vector<Type> static_types_;  // Unknown for all but tensors.
};

}  // namespace irlens::executorch
