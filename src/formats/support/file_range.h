#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

#include "formats/support/input.h"
#include "model/builder.h"

namespace irlens {

/// From this size on, a mapping may lack the bytes of a weight: see `copy_without_weights`.
constexpr std::uint64_t kLargeWeightBytes = 1U << 16U;

/// A range of a file. `bytes` is valid while the file is mapped; `source` and `offset` find the
/// range again later.
struct FileRange {
  const Source* source = nullptr;
  std::uint64_t offset = 0;
  std::string_view bytes;

  /// The whole input, which the model then keeps open.
  static FileRange of(Builder& builder, const Input& input) {
    return {builder.add(input.source), 0, input.bytes()};
  }

  /// A subrange. Empty unless it lies wholly inside this range.
  std::optional<FileRange> part(std::uint64_t start, std::uint64_t size) const {
    if (start > bytes.size() || size > bytes.size() - start) return std::nullopt;
    return FileRange{source, offset + start, bytes.substr(start, size)};
  }
  /// The range of `inner`, which must be empty or point into `bytes`.
  FileRange around(std::string_view inner) const {
    if (inner.empty()) return {source, offset, {}};
    return {source, offset + static_cast<std::uint64_t>(inner.data() - bytes.data()), inner};
  }

  TensorData as_tensor_data(Builder& builder) const {
    if (bytes.size() <= kSmallTensorBytes) return {.resident = builder.copy(bytes)};
    return {.source = source, .offset = offset, .size = bytes.size()};
  }
};

/// Where a flatbuffer has its four-byte file identifier, such as `TFL3`.
constexpr std::size_t kFileIdentifierAt = 4;

inline bool has_magic(std::string_view bytes, std::size_t offset, std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(magic);
}

/// A little-endian number, or 0 past the end.
template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  if (offset <= bytes.size() && sizeof number <= bytes.size() - offset) {
    std::memcpy(&number, bytes.data() + offset, sizeof number);
  }
  return number;
}

}  // namespace irlens
