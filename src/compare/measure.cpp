#include "compare/measure.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "analysis/weights/element_decoding.h"
#include "base/progress.h"
#include "model/element_type.h"

namespace irlens::comparing {
namespace {

// A tile stays in the cache. One that is transposed is larger, so that each read is still long.
constexpr std::int64_t kTile = 1 << 15;
constexpr std::int64_t kTransposedTile = 1 << 19;
constexpr std::int64_t kSampleTile = 1 << 13;

const std::vector<float>& shared_decoding_table(ElementType element) {
  static std::mutex lock;
  static std::map<ElementType, std::vector<float>> tables;
  const std::scoped_lock guard(lock);
  std::vector<float>& table = tables[element];
  if (table.empty()) table = decoding_table(element);
  return table;
}

template <class Stored, class Real, class Convert = std::identity>
void decode_as(std::span<const char> bytes, std::span<Real> out, Convert convert = {}) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, &bytes[i * sizeof stored], sizeof stored);
    out[i] = static_cast<Real>(convert(stored));
  }
}

template <class Real>
void decode_elements(ElementType element, std::span<const char> bytes, std::span<Real> out) {
  switch (element) {
    case ElementType::float32:
      return decode_as<float>(bytes, out);
    case ElementType::float64:
      return decode_as<double>(bytes, out);
    case ElementType::int32:
      return decode_as<std::int32_t>(bytes, out);
    case ElementType::int64:
      return decode_as<std::int64_t>(bytes, out);
    case ElementType::uint32:
      return decode_as<std::uint32_t>(bytes, out);
    case ElementType::uint64:
      return decode_as<std::uint64_t>(bytes, out);
    default:
      break;
  }
  const auto look_up = [table = shared_decoding_table(element).data()](std::size_t bits) {
    return table[bits];
  };
  bytes.size() == out.size() ? decode_as<std::uint8_t>(bytes, out, look_up)
                             : decode_as<std::uint16_t>(bytes, out, look_up);
}

using Tile = std::vector<std::int64_t>;  // A number for each axis.

template <class Real>
class TileReader {
 public:
  TileReader(const RealTensor& tensor, std::size_t side)
      : tensor_(tensor), side_(side), blocks_(*tensor.tensor) {}

  std::vector<Real>& read(const Alignment& axes, const Tile& origin, const Tile& extents) {
    std::vector<dumps::Axis> block(axes.size());
    std::int64_t first = 0;
    std::size_t count = 1;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      block[i] = {std::min(extents[i], axes[i].size - origin[i]), axes[i].strides[side_]};
      first += origin[i] * block[i].stride;
      count *= static_cast<std::size_t>(block[i].size);
    }
    numbers_.resize(count);
    const dumps::DumpedTensor& stored = *tensor_.tensor;
    if (stored.width == sizeof(Real) && traits(stored.element).encoding == Encoding::floating) {
      blocks_.read(first, block, {reinterpret_cast<char*>(numbers_.data()), count * sizeof(Real)});
    } else {
      bytes_.resize(count * stored.width);
      blocks_.read(first, block, bytes_);
      decode_elements<Real>(stored.element, bytes_, numbers_);
    }
    if (const auto& by = tensor_.quantization) {
      const auto zero_point = static_cast<Real>(by->zero_point);
      const auto scale = static_cast<Real>(by->scale);
      for (Real& number : numbers_) number = (number - zero_point) * scale;
    }
    if (const auto& to = tensor_.clamp) {
      for (Real& number : numbers_)
        number = std::clamp(number, static_cast<Real>(to->low), static_cast<Real>(to->high));
    }
    return numbers_;
  }

 private:
  const RealTensor& tensor_;
  std::size_t side_;
  dumps::BlockReader blocks_;
  std::vector<char> bytes_;
  std::vector<Real> numbers_;
};

// Grows in turn along the axis that lies closest in each file.
Tile tile_of(const Alignment& axes, std::int64_t most) {
  Tile extents(axes.size(), 1);
  std::int64_t count = 1;
  for (std::size_t side = 0;; side = 1 - side) {
    const auto key = [&](std::size_t i) {
      return std::pair(extents[i] == axes[i].size, axes[i].strides[side]);
    };
    std::size_t closest = 0;
    for (std::size_t i = 1; i < axes.size(); ++i) closest = key(i) < key(closest) ? i : closest;
    if (axes.empty() || key(closest).first || count >= most) return extents;
    count /= extents[closest];
    count *= extents[closest] = std::min(2 * extents[closest], axes[closest].size);
  }
}

bool advance(Tile& origin, const Alignment& axes, const Tile& extents) {
  for (std::size_t i = axes.size(); i-- > 0; origin[i] = 0) {
    origin[i] += extents[i];
    if (origin[i] < axes[i].size) return true;
  }
  return false;
}

template <class Real>
void count_outliers(Sums& sums, const Measurement& measurement, std::span<const Real> a,
                    std::span<const Real> b) {
  if (const auto& allowed = measurement.tolerance) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const bool is_equal = a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]));
      const bool is_close =
          std::isfinite(a[i]) && std::fabs(double{b[i]} - a[i]) <=
                                     allowed->absolute + (allowed->relative * std::fabs(a[i]));
      sums.outside_tolerance += is_equal || is_close ? 0 : 1;
    }
  }
  if (const auto& by = measurement.sides[1].quantization) {
    const Range range = measurement.sides[1].range();
    const auto low = static_cast<Real>(range.low - by->scale);
    const auto high = static_cast<Real>(range.high + by->scale);
    const auto is_beyond = [=](Real number) { return (number < low) != (number > high); };
    const auto beyond = static_cast<std::uint64_t>(std::ranges::count_if(a, is_beyond));
    if (beyond == 0) return;
    for (const Real number : a) {
      if (!is_beyond(number) || !std::isfinite(number) || number <= measurement.mask) continue;
      ++sums.saturated;
      sums.squared_clipping += std::pow(std::max(range.low - number, number - range.high), 2);
    }
  }
}

template <class Real>
Sums measure_as(const Measurement& measurement, bool is_sample) {
  Alignment axes = measurement.alignment;
  std::ranges::stable_sort(axes, std::greater(),
                           [](const SharedAxis& axis) { return axis.strides[1]; });
  const Tile extents = tile_of(axes, is_sample         ? kSampleTile
                                     : axes.size() > 1 ? kTransposedTile
                                                       : kTile);
  Tile origin(axes.size());
  for (std::size_t i = 0; is_sample && i < axes.size(); ++i)
    origin[i] = (axes[i].size - extents[i]) / 2;
  TileReader<Real> first(measurement.sides[0], 0);
  TileReader<Real> second(measurement.sides[1], 1);
  Sums sums;
  for (bool has_more = true; has_more; has_more = !is_sample && advance(origin, axes, extents)) {
    const std::span<const Real> a = first.read(axes, origin, extents);
    const std::span<const Real> b = second.read(axes, origin, extents);
    sums.add(a, b, measurement.mask);
    count_outliers(sums, measurement, a, b);
  }
  return sums;
}

// Plain integers are compared exactly.
bool needs_doubles(const RealTensor& side) {
  return side.tensor->width > sizeof(float) ||
         (traits(side.tensor->element).encoding != Encoding::floating && !side.quantization);
}

Sums measure_part(const Measurement& measurement, bool is_sample) {
  return std::ranges::any_of(measurement.sides, needs_doubles)
             ? measure_as<double>(measurement, is_sample)
             : measure_as<float>(measurement, is_sample);
}

}  // namespace

Range RealTensor::range() const {
  if (!quantization) return {};
  const ElementTraits& element = traits(tensor->element);
  const double levels = std::ldexp(1.0, static_cast<int>(element.bits));
  const double least = element.encoding == Encoding::signed_integer ? -levels / 2 : 0;
  return {(least - quantization->zero_point) * quantization->scale,
          (least + levels - 1 - quantization->zero_point) * quantization->scale};
}

Sums measure(const Measurement& measurement) { return measure_part(measurement, false); }

Sums measure_sample(const Measurement& measurement) { return measure_part(measurement, true); }

std::vector<double> aligned_first(const Measurement& measurement) {
  const Alignment& axes = measurement.alignment;
  return std::move(TileReader<double>(measurement.sides[0], 0)
                       .read(axes, Tile(axes.size()), tile_of(axes, INT64_MAX)));
}

}  // namespace irlens::comparing
