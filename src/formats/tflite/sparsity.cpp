#include "formats/tflite/sparsity.h"

#include "base/fail.h"
#include "formats/support/flatbuffer.h"

namespace irlens::tflite {
namespace {

[[noreturn]] void fail_sparse_layout() { fail("its sparse layout does not fit its shape"); }

template <class Numbers>
std::uint64_t at(const flatbuffers::Vector<Numbers>* numbers, std::uint64_t index) {
  if (index >= items(numbers).size()) fail_sparse_layout();
  return static_cast<std::uint32_t>(numbers->Get(static_cast<flatbuffers::uoffset_t>(index)));
}

std::uint64_t at(fb::SparseIndexVector kind, const void* table, std::uint64_t index) {
  if (table == nullptr) fail_sparse_layout();
  if (kind == fb::SparseIndexVector::Int32Vector)
    return at(static_cast<const fb::Int32Vector*>(table)->values(), index);
  if (kind == fb::SparseIndexVector::Uint16Vector)
    return at(static_cast<const fb::Uint16Vector*>(table)->values(), index);
  if (kind != fb::SparseIndexVector::Uint8Vector) fail_sparse_layout();
  return at(static_cast<const fb::Uint8Vector*>(table)->values(), index);
}

// The stride of each axis: first the tensor's own axes, counted in blocks, then the axes inside a
// block.
std::vector<std::uint64_t> strides_of(const fb::Tensor& fb_tensor) {
  const fb::SparsityParameters& sparsity = *fb_tensor.sparsity();
  const std::size_t rank = items(fb_tensor.shape()).size();
  std::vector<std::uint64_t> strides(rank + items(sparsity.block_map()).size(), 1);
  for (std::size_t axis = rank; axis-- > 1;)
    strides[axis - 1] = strides[axis] * at(fb_tensor.shape(), axis);
  for (std::size_t level = 0; level < items(sparsity.dim_metadata()).size(); ++level) {
    const std::uint64_t axis = at(sparsity.traversal_order(), level);
    if (axis < rank) continue;
    const std::uint64_t whole = at(sparsity.block_map(), axis - rank);
    if (whole >= rank) fail_sparse_layout();
    strides[axis] = strides[whole];
    strides[whole] *= static_cast<std::uint32_t>(
        item(sparsity.dim_metadata(), static_cast<std::int64_t>(level))->dense_size());
  }
  return strides;
}

}  // namespace

// TFLite stores sparse tensors in the TACO format. For each entry of the level before it, a level
// lists either all coordinates of its axis (DENSE) or only some (SPARSE_CSR).
std::vector<std::uint64_t> sparse_indices(Builder& builder, const fb::Tensor& fb_tensor) {
  const std::vector<std::uint64_t> strides = strides_of(fb_tensor);
  std::vector<std::uint64_t> positions{0};
  for (std::size_t depth = 0;
       const fb::DimensionMetadata* level : items(fb_tensor.sparsity()->dim_metadata())) {
    const std::uint64_t stride = strides[at(fb_tensor.sparsity()->traversal_order(), depth++)];
    const bool is_sparse = level->format() != fb::DimensionType::DENSE;
    std::vector<std::uint64_t> inner;
    for (std::size_t outer = 0; outer < positions.size(); ++outer) {
      const std::uint64_t end =
          is_sparse ? at(level->array_segments_type(), level->array_segments(), outer + 1)
                    : static_cast<std::uint32_t>(level->dense_size());
      for (std::uint64_t i =
               is_sparse ? at(level->array_segments_type(), level->array_segments(), outer) : 0;
           i < end; ++i) {
        builder.charge_memory(sizeof i);
        inner.push_back(positions[outer] + (stride * (is_sparse ? at(level->array_indices_type(),
                                                                     level->array_indices(), i)
                                                                : i)));
      }
    }
    positions = std::move(inner);
  }
  return positions;
}

}  // namespace irlens::tflite
