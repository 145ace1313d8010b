#include "formats/tflite/sparsity.h"

#include "base/fail.h"
#include "formats/support/flatbuffer.h"

namespace irlens::tflite {
namespace {

[[noreturn]] void refuse() { fail("its sparse layout does not fit its shape"); }

template <class Numbers>
std::uint64_t at(const flatbuffers::Vector<Numbers>* numbers, std::uint64_t index) {
  if (index >= items(numbers).size()) refuse();
  return static_cast<std::uint32_t>(numbers->Get(static_cast<flatbuffers::uoffset_t>(index)));
}

std::uint64_t at(fb::Numbers kind, const void* table, std::uint64_t index) {
  if (table == nullptr) refuse();
  if (kind == fb::Numbers::Wide) return at(static_cast<const fb::Wide*>(table)->items(), index);
  if (kind == fb::Numbers::Middling)
    return at(static_cast<const fb::Middling*>(table)->items(), index);
  if (kind != fb::Numbers::Narrow) refuse();
  return at(static_cast<const fb::Narrow*>(table)->items(), index);
}

// By axis: the tensor's own, counted in blocks, and then those inside a block.
std::vector<std::uint64_t> strides_of(const fb::Slot& slot) {
  const fb::Sparsity& sparsity = *slot.sparsity();
  const std::size_t rank = items(slot.sizes()).size();
  std::vector<std::uint64_t> strides(rank + items(sparsity.block_axes()).size(), 1);
  for (std::size_t axis = rank; axis-- > 1;)
    strides[axis - 1] = strides[axis] * at(slot.sizes(), axis);
  for (std::size_t level = 0; level < items(sparsity.levels()).size(); ++level) {
    const std::uint64_t axis = at(sparsity.order(), level);
    if (axis < rank) continue;
    const std::uint64_t whole = at(sparsity.block_axes(), axis - rank);
    if (whole >= rank) refuse();
    strides[axis] = strides[whole];
    strides[whole] *= static_cast<std::uint32_t>(
        item(sparsity.levels(), static_cast<std::int64_t>(level))->size());
  }
  return strides;
}

}  // namespace

// Each level lists, for each entry of the level before, all coordinates of its axis or just some.
std::vector<std::uint64_t> sparse_places(Builder& builder, const fb::Slot& slot) {
  const std::vector<std::uint64_t> strides = strides_of(slot);
  std::vector<std::uint64_t> places{0};
  for (std::size_t depth = 0; const fb::Level* level : items(slot.sparsity()->levels())) {
    const std::uint64_t stride = strides[at(slot.sparsity()->order(), depth++)];
    const bool lists_some = level->is_compressed() != 0;
    std::vector<std::uint64_t> inner;
    for (std::size_t outer = 0; outer < places.size(); ++outer) {
      const std::uint64_t end = lists_some
                                    ? at(level->segments_type(), level->segments(), outer + 1)
                                    : static_cast<std::uint32_t>(level->size());
      for (std::uint64_t i = lists_some ? at(level->segments_type(), level->segments(), outer) : 0;
           i < end; ++i) {
        builder.charge_memory(sizeof i);
        inner.push_back(
            places[outer] +
            (stride * (lists_some ? at(level->indices_type(), level->indices(), i) : i)));
      }
    }
    places = std::move(inner);
  }
  return places;
}

}  // namespace irlens::tflite
