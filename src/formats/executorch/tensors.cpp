#include "formats/executorch/tensors.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "formats/support/graph_draft.h"

namespace irlens::executorch {
namespace {

using enum ElementType;

struct Scalar {
  std::int8_t code;
  ElementType element;
  std::string_view spelling;
};

constexpr Scalar kScalars[] = {
    {0, uint8},
    {1, int8},
    {2, int16},
    {3, int32},
    {4, int64},
    {5, float16},
    {6, float32},
    {7, float64},
    {8, complex32},
    {9, complex64},
    {10, complex128},
    {11, boolean},
    {12, int8, "QINT8"},
    {13, uint8, "QUINT8"},
    {14, int32, "QINT32"},
    {15, bfloat16},
    {16, uint4, "QUINT4X2"},
    {17, uint2, "QUINT2X4"},
    {22, uint16, "BITS16"},
    {23, float8e5m2},
    {24, float8e4m3fn},
    {25, float8e5m2fnuz},
    {26, float8e4m3fnuz},
    {27, uint16},
    {28, uint32},
    {29, uint64},
};

}  // namespace

ElementType scalar_type(std::int8_t code) {
  const auto* scalar = std::ranges::find(kScalars, code, &Scalar::code);
  return scalar == std::end(kScalars) ? unknown : scalar->element;
}

Type static_type(Builder& builder, std::int8_t element, const Sizes* sizes) {
  const auto* scalar = std::ranges::find(kScalars, element, &Scalar::code);
  if (scalar == std::end(kScalars)) {
    return tensor_type(builder, unknown, builder.copy(concat(int{element})), items(sizes));
  }
  return tensor_type(builder, scalar->element, scalar->spelling, items(sizes));
}

bool is_row_major(const DimOrder* order) { return std::ranges::is_sorted(bytes_of(order)); }

TensorData tensor_data(Builder& builder, const FileRange& range, const Type& type,
                       const DimOrder* order) {
  const auto part = range.part(0, type.byte_size().value_or(0));
  if (!part) return TensorData::absent("the file holds too few bytes for it");
  if (is_row_major(order)) return part->as_tensor_data(builder);
  std::vector<std::uint64_t> strides(type.dims.size());
  std::uint64_t step = 1;
  for (const std::uint8_t axis : std::views::reverse(bytes_of(order))) {
    if (axis >= strides.size()) return TensorData::absent("its dim_order is not valid");
    strides[axis] = step;
    step *= static_cast<std::uint64_t>(type.dims[axis].size);
  }
  return {.source = part->source,
          .offset = part->offset,
          .size = part->bytes.size(),
          .view = builder.copy_one(StridedView{0, builder.copy(strides)}).data()};
}

}  // namespace irlens::executorch
