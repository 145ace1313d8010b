#include "formats/executorch/evalue_table.h"

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/tensors.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {

EValueTable::EValueTable(Builder& builder, const fb::ExecutionPlan& method)
    : builder_(builder), evalues_(items(method.values())) {
  static_types_.reserve(evalues_.size());
  for (const fb::EValue* evalue : evalues_) {
    const fb::Tensor* held = evalue->val_as_Tensor();
    static_types_.push_back(
        held == nullptr ? Type{} : static_type(builder, held->scalar_type(), held->sizes()));
  }
}

const fb::EValue& EValueTable::operator[](EValueId id) const {
  const fb::EValue* evalue = item(&evalues_, id);
  if (evalue == nullptr) fail("it names value {}, but has only {}", id, evalues_.size());
  return *evalue;
}

std::vector<EValueId> EValueTable::members(EValueId id) const {
  const auto all = [&](const auto* list) {
    builder_.charge_memory(items(list->items()).size());
    return std::vector<EValueId>(items(list->items()).begin(), items(list->items()).end());
  };
  const fb::EValue& evalue = (*this)[id];
  if (const auto* list = evalue.val_as_TensorList()) return all(list);
  if (const auto* list = evalue.val_as_OptionalTensorList()) return all(list);
  if (const auto* list = evalue.val_as_IntList()) return all(list);
  return {id};
}

bool EValueTable::is_tensor_list(EValueId id) const {
  const fb::EValue& evalue = (*this)[id];
  return evalue.val_as_TensorList() != nullptr || evalue.val_as_OptionalTensorList() != nullptr;
}

AttributeValue EValueTable::literal(EValueId id) const {
  const fb::EValue& evalue = (*this)[id];
  if (const auto* number = evalue.val_as_Int()) return std::int64_t{number->int_val()};
  if (const auto* flag = evalue.val_as_Bool()) return flag->bool_val();
  if (const auto* number = evalue.val_as_Double()) return number->double_val();
  if (const auto* text = evalue.val_as_String()) return builder_.copy(bytes_of(text->string_val()));
  if (const auto* list = evalue.val_as_DoubleList()) {
    return list_of(builder_, items(list->items()), [](double number) { return number; });
  }
  if (const auto* list = evalue.val_as_BoolList()) {
    return list_of(builder_, items(list->items()), [](std::uint8_t flag) { return flag != 0; });
  }
  if (evalue.val_as_IntList() == nullptr) return {};
  return list_of(builder_, members(id), [&](EValueId member) {
    const auto* number = (*this)[member].val_as_Int();
    return number == nullptr ? AttributeValue() : std::int64_t{number->int_val()};
  });
}

Type EValueTable::type(EValueId id) const {
  const fb::Tensor* evalue = tensor(id);
  if (evalue == nullptr) return literal_type(literal(id));
  Type type = static_types_[id];
  if (evalue->shape_dynamism() == fb::TensorShapeDynamism::STATIC) return type;
  std::vector<Dim> dims;
  for (const Dim& dim : type.dims) {
    dims.push_back(evalue->shape_dynamism() == fb::TensorShapeDynamism::DYNAMIC_BOUND
                       ? Dim::named(builder_.copy(concat("<=", dim.size)))
                       : Dim{});
  }
  type.dims = builder_.copy(dims);
  return type;
}

std::optional<Allocation> EValueTable::allocation(EValueId id) const {
  const fb::Tensor* evalue = tensor(id);
  if (evalue == nullptr || evalue->allocation_info() == nullptr || byte_size(id) == 0)
    return std::nullopt;
  const fb::AllocationDetails& allocation = *evalue->allocation_info();
  return Allocation{allocation.memory_id(), std::uint64_t{allocation.memory_offset_high()} << 32U |
                                                allocation.memory_offset_low()};
}

std::uint64_t EValueTable::byte_size(EValueId id) const {
  return tensor(id) == nullptr ? 0 : static_types_[id].byte_size().value_or(0);
}

}  // namespace irlens::executorch
