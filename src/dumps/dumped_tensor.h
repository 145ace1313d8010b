#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "irlens/type.h"
#include "os/source.h"

namespace irlens::dumps {

/// A tensor that a run saved. Its elements stay in the file.
struct DumpedTensor {
  /// Gives it row-major strides. Throws Error if the sizes are not those of a tensor.
  void set_dims(std::vector<std::int64_t> sizes);
  std::uint64_t count() const;
  /// Throws Error unless all elements lie within that many bytes.
  void require_within(std::uint64_t size) const;
  /// `float32[1,3]`
  std::string type_text() const;

  ElementType element = ElementType::unknown;  ///< Unknown if they are no numbers.
  unsigned width = 0;                          ///< Of an element, in bytes.
  bool is_big_endian = false;
  std::vector<std::int64_t> dims;
  std::vector<std::int64_t> strides;  ///< In elements.
  /// It may have to unpack the tensor, so keep the result while reading.
  std::function<std::shared_ptr<const Source>()> open;
  std::uint64_t offset = 0;
};

struct Axis {
  std::int64_t size = 1;
  std::int64_t stride = 1;
};

/// Reads parts of one tensor.
class BlockReader {
 public:
  explicit BlockReader(const DumpedTensor& tensor) : tensor_(tensor), source_(tensor.open()) {}

  /// Fills `out` with the block that starts at element `first`, row-major in the order of `axes`,
  /// and little-endian.
  void read(std::int64_t first, std::span<const Axis> axes, std::span<char> out);

 private:
  void read_runs(std::int64_t first, std::span<const Axis> axes, std::span<char> out) const;

  const DumpedTensor& tensor_;
  std::shared_ptr<const Source> source_;
  std::vector<char> unordered_;
};

/// All elements, row-major and little-endian.
std::string read_whole(const DumpedTensor& tensor);

}  // namespace irlens::dumps
