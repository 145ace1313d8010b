#include "dumps/dumped_tensor.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/fail.h"
#include "base/strings.h"

namespace irlens::dumps {
namespace {

constexpr std::size_t kMostAxes = 64;
constexpr std::int64_t kMostElements = std::int64_t{1} << 48U;

// Calls `visit` with the offset of each element, in row-major order.
template <class Visit>
void for_each_offset(std::span<const Axis> axes, std::int64_t first, const Visit& visit) {
  if (axes.empty()) return visit(first);
  for (std::int64_t i = 0; i < axes[0].size; ++i)
    for_each_offset(axes.subspan(1), first + (i * axes[0].stride), visit);
}

// Copies a matrix in small squares, so that both its rows and its columns stay in the cache.
template <std::size_t width>
void transpose(const char* from, char* to, Axis rows, Axis columns) {
  constexpr std::int64_t kSide = 8;
  constexpr auto kWidth = static_cast<std::int64_t>(width);
  for (std::int64_t top = 0; top < rows.size; top += kSide) {
    for (std::int64_t left = 0; left < columns.size; left += kSide) {
      const std::int64_t right = std::min(left + kSide, columns.size);
      for (std::int64_t y = top; y < std::min(top + kSide, rows.size); ++y) {
        for (std::int64_t x = left; x < right; ++x)
          std::memcpy(to + (kWidth * ((y * rows.stride) + x)),
                      from + (kWidth * (y + (x * columns.stride))), width);
      }
    }
  }
}

// `axes` have the strides of `from`, which is dense. `to` becomes row-major.
template <std::size_t width>
void reorder(const char* from, std::span<const Axis> axes, char* to, Axis rows) {
  constexpr auto kWidth = static_cast<std::int64_t>(width);
  if (axes.size() == 1) return transpose<width>(from, to, rows, axes[0]);
  std::int64_t inner = 1;
  for (const Axis& axis : axes.subspan(1)) inner *= axis.size;
  if (axes[0].stride == 1) return reorder<width>(from, axes.subspan(1), to, {axes[0].size, inner});
  for (std::int64_t i = 0; i < axes[0].size; ++i)
    reorder<width>(from + (kWidth * i * axes[0].stride), axes.subspan(1), to + (kWidth * i * inner),
                   rows);
}

}  // namespace

void DumpedTensor::set_dims(std::vector<std::int64_t> sizes) {
  if (sizes.size() > kMostAxes) fail("it has more than {} axes", kMostAxes);
  dims = std::move(sizes);
  strides.resize(dims.size());
  std::int64_t stride = 1;
  for (std::size_t i = dims.size(); i-- > 0;) {
    if (dims[i] < 0 || dims[i] > kMostElements / stride) fail("its shape is damaged");
    strides[i] = stride;
    stride *= std::max<std::int64_t>(dims[i], 1);
  }
}

std::uint64_t DumpedTensor::count() const {
  return std::accumulate(dims.begin(), dims.end(), std::uint64_t{1}, std::multiplies());
}

void DumpedTensor::require_within(std::uint64_t size) const {
  if (count() == 0) return;
  std::uint64_t last = 0;
  for (std::size_t i = 0; i < dims.size(); ++i) {
    if (strides[i] < 0 || strides[i] > kMostElements / dims[i]) fail("its strides are damaged");
    last += static_cast<std::uint64_t>((dims[i] - 1) * strides[i]);
  }
  const std::uint64_t needed = std::max(last + 1, count()) * width;
  if (offset > size || needed > size - offset)
    fail("it is cut off, at {} of {} bytes", offset > size ? 0 : size - offset, needed);
}

std::string DumpedTensor::type_text() const {
  std::string text = concat(to_string(element), '[');
  append_joined(text, dims, ",", [&](std::int64_t size) { append(text, size); });
  return text + ']';
}

// `axes` are in the file's order.
void BlockReader::read_runs(std::int64_t first, std::span<const Axis> axes,
                            std::span<char> out) const {
  std::int64_t run = 1;
  for (; !axes.empty() && axes.back().stride == run; axes = axes.first(axes.size() - 1))
    run *= axes.back().size;
  const std::size_t bytes = static_cast<std::size_t>(run) * tensor_.width;
  for_each_offset(axes, first, [&](std::int64_t start) {
    const std::uint64_t at = tensor_.offset + (static_cast<std::uint64_t>(start) * tensor_.width);
    if (source_->is_lent()) {
      source_->read(at, bytes).copy(out.data(), bytes);
    } else {
      source_->read_into(at, out.first(bytes));
    }
    out = out.subspan(bytes);
  });
}

void BlockReader::read(std::int64_t first, std::span<const Axis> axes, std::span<char> out) {
  if (out.empty()) return;
  std::vector<Axis> wanted(axes.begin(), axes.end());
  std::erase_if(wanted, [](const Axis& axis) { return axis.size == 1; });
  if (std::ranges::is_sorted(wanted, std::greater(), &Axis::stride)) {
    read_runs(first, wanted, out);
  } else {
    std::vector<Axis*> order;
    order.reserve(wanted.size());
    for (Axis& axis : wanted) order.push_back(&axis);
    std::ranges::sort(order, {}, &Axis::stride);
    std::vector<Axis> stored;
    for (std::int64_t stride = 1; Axis * axis : order) {
      stored.insert(stored.begin(), *axis);
      axis->stride = std::exchange(stride, stride * axis->size);
    }
    unordered_.resize(out.size());
    read_runs(first, stored, unordered_);
    const unsigned width = tensor_.width;
    (width == 1   ? reorder<1>
     : width == 2 ? reorder<2>
     : width == 4 ? reorder<4>
                  : reorder<8>)(unordered_.data(), wanted, out.data(), Axis());
  }
  for (std::size_t at = 0; tensor_.is_big_endian && at < out.size(); at += tensor_.width)
    std::ranges::reverse(out.subspan(at, tensor_.width));
}

std::string read_whole(const DumpedTensor& tensor) {
  std::vector<Axis> axes;
  axes.reserve(tensor.dims.size());
  for (std::size_t i = 0; i < tensor.dims.size(); ++i)
    axes.push_back({tensor.dims[i], tensor.strides[i]});
  std::string bytes(tensor.count() * tensor.width, '\0');
  BlockReader(tensor).read(0, axes, bytes);
  return bytes;
}

}  // namespace irlens::dumps
