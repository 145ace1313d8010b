#include "formats/support/opaque_bytes.h"

#include <array>

#include "formats/support/graph_draft.h"

namespace irlens {
namespace {

Tensor row_of_bytes(Builder& builder, std::size_t size) {
  return {tensor_type(builder, ElementType::uint8, {}, std::array{size})};
}

}  // namespace

TensorId opaque_bytes(Builder& builder, const FileRange& range) {
  return builder.add(row_of_bytes(builder, range.bytes.size()), range.as_tensor_data(builder));
}

TensorId opaque_bytes(Builder& builder, std::string_view bytes) {
  return builder.add(row_of_bytes(builder, bytes.size()), {.resident = builder.copy(bytes)});
}

}  // namespace irlens
