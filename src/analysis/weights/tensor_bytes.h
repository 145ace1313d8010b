#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "irlens/model.h"
#include "model/storage.h"

// Reads and compares tensors as bytes. Throws Error if they cannot be read.
namespace irlens {

/// Reads a tensor a piece at a time, unless the file compresses or reorders its elements.
class TensorBytes {
 public:
  /// Small enough for a piece of each of two tensors to stay in the cache.
  static constexpr std::uint64_t kPieceBytes = 256 << 10;

  /// With `as_stored`, gives the bytes before any decoding or reordering.
  TensorBytes(const Model& model, TensorId id, bool as_stored);
  TensorBytes(const TensorBytes&) = delete;
  TensorBytes& operator=(const TensorBytes&) = delete;

  std::uint64_t size() const { return whole_ ? whole_->size() : data_.size; }
  /// The result lasts until the next call.
  std::string_view piece(std::uint64_t start, std::uint64_t most);

 private:
  const TensorData& data_;
  std::string buffer_;
  std::optional<std::string_view> whole_;
};

/// Whether both need the same decoding and have the same strides.
bool have_same_encoding(const TensorData& a, const TensorData& b);

/// Whether two tensors of one type have the same bytes, even if those do not fit the type. Tensors
/// with different bytes may still have equal elements.
bool are_stored_alike(const Model& model_a, TensorId a, const Model& model_b, TensorId b);

/// Whether both were read from files with the same bytes.
bool are_same_file(const Model& a, const Model& b);

/// Whether it has bytes, but not as many as its type needs. Some runtimes take it all the same.
bool is_misfit(const Model& model, TensorId id);

/// A hash of the first few thousand bytes, or 0 if there are none to read. It does not throw.
std::uint64_t sample_hash(const Model& model, TensorId id);

}  // namespace irlens
