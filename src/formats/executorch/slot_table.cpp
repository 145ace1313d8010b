#include "formats/executorch/slot_table.h"

#include "base/fail.h"
#include "base/strings.h"
#include "formats/executorch/tensors.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {

SlotTable::SlotTable(Builder& builder, const stored::Method& method)
    : builder_(builder), slots_(items(method.slots())) {
  static_types_.reserve(slots_.size());
  for (const stored::Slot* slot : slots_) {
    const stored::TensorSlot* held = slot->content_as_TensorSlot();
    static_types_.push_back(held == nullptr ? Type{}
                                            : static_type(builder, held->element(), held->sizes()));
  }
}

const stored::Slot& SlotTable::operator[](SlotId id) const {
  const stored::Slot* slot = item(&slots_, id);
  if (slot == nullptr) fail("it names value {}, but has only {}", id, slots_.size());
  return *slot;
}

std::vector<SlotId> SlotTable::members(SlotId id) const {
  const auto all = [&](const auto* list) {
    builder_.charge_memory(items(list->slots()).size());
    return std::vector<SlotId>(items(list->slots()).begin(), items(list->slots()).end());
  };
  const stored::Slot& slot = (*this)[id];
  if (const auto* list = slot.content_as_TensorListSlot()) return all(list);
  if (const auto* list = slot.content_as_OptionalListSlot()) return all(list);
  if (const auto* list = slot.content_as_IntListSlot()) return all(list);
  return {id};
}

bool SlotTable::is_tensor_list(SlotId id) const {
  const stored::Slot& slot = (*this)[id];
  return slot.content_as_TensorListSlot() != nullptr ||
         slot.content_as_OptionalListSlot() != nullptr;
}

AttributeValue SlotTable::literal(SlotId id) const {
  const stored::Slot& slot = (*this)[id];
  if (const auto* number = slot.content_as_IntSlot()) return std::int64_t{number->value()};
  if (const auto* flag = slot.content_as_BoolSlot()) return flag->value();
  if (const auto* number = slot.content_as_DoubleSlot()) return number->value();
  if (const auto* text = slot.content_as_StringSlot())
    return builder_.copy(bytes_of(text->value()));
  if (const auto* list = slot.content_as_DoubleListSlot()) {
    return list_of(builder_, items(list->values()), [](double number) { return number; });
  }
  if (const auto* list = slot.content_as_BoolListSlot()) {
    return list_of(builder_, items(list->values()), [](std::uint8_t flag) { return flag != 0; });
  }
  if (slot.content_as_IntListSlot() == nullptr) return {};
  return list_of(builder_, members(id), [&](SlotId member) {
    const auto* number = (*this)[member].content_as_IntSlot();
    return number == nullptr ? AttributeValue() : std::int64_t{number->value()};
  });
}

Type SlotTable::type(SlotId id) const {
  constexpr std::int8_t kBounded = 1;
  const stored::TensorSlot* slot = tensor(id);
  if (slot == nullptr) return literal_type(literal(id));
  Type type = static_types_[id];
  if (slot->dynamism() == 0) return type;
  std::vector<Dim> dims;
  for (const Dim& dim : type.dims) {
    dims.push_back(slot->dynamism() == kBounded ? Dim::named(builder_.copy(concat("<=", dim.size)))
                                                : Dim{});
  }
  type.dims = builder_.copy(dims);
  return type;
}

std::optional<Place> SlotTable::place(SlotId id) const {
  const stored::TensorSlot* slot = tensor(id);
  if (slot == nullptr || slot->place() == nullptr || byte_size(id) == 0) return std::nullopt;
  const stored::Place& place = *slot->place();
  return Place{place.arena(), std::uint64_t{place.offset_high()} << 32U | place.offset_low()};
}

std::uint64_t SlotTable::byte_size(SlotId id) const {
  return tensor(id) == nullptr ? 0 : static_types_[id].byte_size().value_or(0);
}

}  // namespace irlens::executorch
