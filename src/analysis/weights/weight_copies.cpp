#include "analysis/weights/weight_copies.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "base/progress.h"
#include "irlens/error.h"
#include "model/element_type.h"
#include "model/storage.h"

namespace irlens {
namespace {

constexpr std::uint64_t kCopyPieceBytes = std::uint64_t{1} << 16U;
constexpr std::uint64_t kMostDecodedBytes = std::uint64_t{1} << 20U;
constexpr std::uint64_t kCopyBandBytes = std::uint64_t{1} << 24U;
// A tensor is compared in full with at most this many that have the same samples, which keeps the
// time linear.
constexpr std::size_t kMostCandidates = 4;

// A tensor as a matrix of bytes. Anything but a matrix of whole bytes is a single row.
class StoredMatrix {
 public:
  StoredMatrix(const Model& model, TensorId id) : data_(Storage::data(model, id)) {
    const Type& type = model[id].type;
    const unsigned bits = traits(type.element).bits;
    const bool is_whole_bytes = bits % 8 == 0;
    width = is_whole_bytes ? bits / 8 : 1;
    if (is_whole_bytes && type.dims.size() == 2)
      rows = static_cast<std::uint64_t>(type.dims[0].size);
    columns = type.byte_size().value_or(0) / width / rows;
    if (data_.decode != nullptr || data_.view != nullptr || data_.source == nullptr)
      whole_ = model.read(id);
    if ((whole_ ? whole_->size() : data_.size) != size()) throw Error("its size is wrong");
  }

  std::uint64_t size() const { return rows * columns * width; }
  std::string bytes(std::uint64_t first, std::uint64_t count) const {
    return whole_ ? whole_->substr(first, count) : data_.source->read(data_.offset + first, count);
  }
  std::string at(std::uint64_t row, std::uint64_t column, std::uint64_t count = 1) const {
    return bytes(((row * columns) + column) * width, count * width);
  }

  std::uint64_t rows = 1;
  std::uint64_t columns = 0;
  std::uint64_t width = 1;

 private:
  const TensorData& data_;
  std::optional<std::string> whole_;
};

// Five elements along the diagonal, which are the same in a transposed copy. Empty if all five are
// equal.
std::string samples_of(const StoredMatrix& m) {
  std::vector<std::string> samples{m.at(0, 0), m.at(m.rows - 1, m.columns - 1),
                                   m.at(m.rows / 2, m.columns / 2), m.at(m.rows / 3, m.columns / 3),
                                   m.at(m.rows * 4 / 5, m.columns * 4 / 5)};
  if (std::ranges::count(samples, samples[0]) == std::ssize(samples)) return {};
  std::string joined;
  for (const std::string& sample : samples) joined += sample;
  return joined;
}

bool same_bytes(const StoredMatrix& a, const StoredMatrix& b) {
  for (std::uint64_t first = 0; first < a.size(); first += kCopyPieceBytes) {
    checkpoint(kCopyPieceBytes / kSmallTensorBytes);
    const std::uint64_t count = std::min(kCopyPieceBytes, a.size() - first);
    if (a.bytes(first, count) != b.bytes(first, count)) return false;
  }
  return true;
}

// Reads the taller matrix in bands of rows, and compares each column of a band with the matching
// segment of a row of the other.
bool is_transpose(const StoredMatrix& tall, const StoredMatrix& wide) {
  if (tall.rows != wide.columns || tall.columns != wide.rows) return false;
  if (tall.rows < wide.rows) return is_transpose(wide, tall);
  const std::uint64_t row_bytes = tall.columns * tall.width;
  const std::uint64_t band = std::max<std::uint64_t>(kCopyBandBytes / row_bytes, 1);
  for (std::uint64_t first = 0; first < tall.rows; first += band) {
    const std::uint64_t count = std::min(band, tall.rows - first);
    const std::string rows = tall.at(first, 0, count * tall.columns);
    for (std::uint64_t column = 0; column < tall.columns; ++column) {
      checkpoint(count / kSmallTensorBytes);
      const std::string segment = wide.at(column, first, count);
      for (std::uint64_t i = 0; i < count; ++i) {
        if (std::memcmp(&segment[i * tall.width], &rows[(i * row_bytes) + (column * tall.width)],
                        tall.width) != 0)
          return false;
      }
    }
  }
  return true;
}

// A compressed or strided tensor can only be read whole.
bool is_comparable(const Model& model, TensorId id) {
  const TensorData& data = Storage::data(model, id);
  const std::uint64_t bytes = model[id].type.byte_size().value_or(0);
  const bool is_plain = data.source != nullptr && data.decode == nullptr && data.view == nullptr;
  return bytes > kSmallTensorBytes && data.missing.empty() &&
         (data.source == nullptr || !data.source->is_lent()) &&
         (is_plain || std::max(bytes, data.size) <= kMostDecodedBytes);
}

bool share_their_bytes(const TensorData& a, const TensorData& b) {
  return a.source != nullptr && a.source == b.source && a.offset == b.offset;
}

}  // namespace

std::vector<bool> find_copies(const Model& model, std::span<const TensorId> tensors) {
  std::map<std::pair<ElementType, std::uint64_t>, std::vector<TensorId>> by_size;
  for (const TensorId id : tensors) {
    const Type& type = model[id].type;
    if (is_comparable(model, id))
      by_size[{type.element, type.byte_size().value_or(0)}].push_back(id);
  }
  std::vector<bool> is_copy(model.tensors().size());
  for (const auto& [size, same_size] : by_size) {
    if (same_size.size() == 1) continue;
    announce("looking for weights that are stored twice");
    std::map<std::string, std::vector<TensorId>> by_samples;
    for (const TensorId id : same_size) {
      try {
        const StoredMatrix matrix(model, id);
        const std::string samples = samples_of(matrix);
        if (samples.empty()) continue;
        std::vector<TensorId>& candidates = by_samples[samples];
        is_copy[row(id)] = std::ranges::any_of(candidates, [&](TensorId candidate) {
          if (share_their_bytes(Storage::data(model, id), Storage::data(model, candidate)))
            return false;
          const StoredMatrix other(model, candidate);
          return same_bytes(matrix, other) || is_transpose(matrix, other);
        });
        if (!is_copy[row(id)] && candidates.size() < kMostCandidates) candidates.push_back(id);
      } catch (const Error&) {
        is_copy[row(id)] = false;  // A tensor that cannot be read counts as no copy.
      }
    }
  }
  return is_copy;
}

}  // namespace irlens
