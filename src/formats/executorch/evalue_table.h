#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "executorch_generated.h"
#include "formats/support/flatbuffer.h"

namespace irlens::executorch {

/// An index into ExecutionPlan.values. Unlike a Value, an EValue may be written any number of
/// times.
using EValueId = std::int64_t;
/// An arena, and an offset in it.
using Allocation = std::pair<std::uint32_t, std::uint64_t>;

/// A method's EValues. Its functions throw Error for an index that is out of range.
class EValueTable {
 public:
  EValueTable(Builder& builder, const fb::ExecutionPlan& method);

  std::size_t size() const { return evalues_.size(); }
  const fb::EValue& operator[](EValueId id) const;
  /// Null unless it holds a tensor.
  const fb::Tensor* tensor(EValueId id) const { return (*this)[id].val_as_Tensor(); }

  /// The items of a list of tensors or integers, where -1 is None. Any other EValue gives only
  /// itself.
  std::vector<EValueId> members(EValueId id) const;
  bool is_tensor_list(EValueId id) const;
  /// What an EValue that is no tensor holds before anything writes it.
  AttributeValue literal(EValueId id) const;

  /// In a tensor with bounded dynamic sizes, every size is shown as a bound such as `<=8`, since
  /// the file does not say which of them vary.
  Type type(EValueId id) const;
  /// The greatest number of bytes that it takes in an arena.
  std::uint64_t byte_size(EValueId id) const;
  /// Empty unless it is a tensor with planned bytes.
  std::optional<Allocation> allocation(EValueId id) const;

 private:
  Builder& builder_;
  const flatbuffers::Vector<flatbuffers::Offset<fb::EValue>>& evalues_;
  std::vector<Type> static_types_;  // Unknown for all but tensors.
};

}  // namespace irlens::executorch
