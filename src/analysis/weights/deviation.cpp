#include "analysis/weights/deviation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "analysis/weights/tensor_bytes.h"
#include "base/fail.h"
#include "base/overloaded.h"
#include "base/progress.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

constexpr std::uint64_t kPieceElements = TensorBytes::kPieceBytes / sizeof(double);

bool is_sparse(const Reading& reading) {
  return (*reading.model)[reading.tensor].sparse_values != TensorId::none;
}

double real_part(const Scalar& element) {
  return std::visit(Overloaded{
                        [](std::string_view) -> double { fail("strings are no numbers"); },
                        [](std::complex<double> number) { return number.real(); },
                        [](auto number) { return static_cast<double>(number); },
                    },
                    element);
}

// The scales or the zero points of a tensor: one number, a list or another tensor.
class QuantizationParameters {
 public:
  QuantizationParameters(const Model& model, const AttributeValue& value, double otherwise)
      : list_(value.as<List>()), only_(number_in(value).value_or(otherwise)) {
    if (const auto* tensor = value.as<TensorId>()) values_.emplace(model, *tensor);
  }
  std::uint64_t size() const {
    return values_ ? values_->size() : list_ != nullptr ? list_->items.size() : 1;
  }
  double at(std::uint64_t index) {
    if (size() == 1) index = 0;
    if (values_) return real_part(values_->at(index));
    return list_ == nullptr ? only_ : number_in(list_->items[index]).value_or(NAN);
  }

 private:
  static std::optional<double> number_in(const AttributeValue& value) {
    if (const auto* number = value.as<float>()) return *number;
    if (const auto* number = value.as<double>()) return *number;
    if (const auto* number = value.as<std::int64_t>()) return static_cast<double>(*number);
    return std::nullopt;
  }

  const List* list_;
  double only_;
  std::optional<TensorValues> values_;
};

// Per-tensor, per-axis and blocked dequantization, as in ONNX's DequantizeLinear.
class Dequantizer {
 public:
  explicit Dequantizer(const Reading& reading)
      : scales_(*reading.model, reading.scaling.scale, 1),
        zeros_(*reading.model, reading.scaling.zero_point, 0),
        block_(std::max<std::int64_t>(reading.scaling.block_size, 0)),
        has_nibbles_(reading.scaling.has_half_byte_zero_points) {
    const auto dims = reading.type().dims;
    const std::int64_t axis =
        reading.scaling.axis + (reading.scaling.axis < 0 ? std::ssize(dims) : 0);
    const std::uint64_t count = reading.type().element_count().value_or(0);
    if (axis < 0 || axis >= std::ssize(dims) || count == 0) return;
    extent_ = dims[axis].size;
    for (const Dim& dim : dims.subspan(axis + 1)) inner_ *= dim.size;
    blocks_ = block_ == 0 ? extent_ : ((extent_ - 1) / block_) + 1;
    needed_ = block_ == 0 ? extent_ : count / extent_ * blocks_;
  }

  bool is_valid() const {
    return (scales_.size() == 1 || scales_.size() == needed_) &&
           (has_nibbles_ ? zeros_.size() == needed_ / blocks_ * ((blocks_ + 1) / 2)
                         : zeros_.size() == 1 || zeros_.size() == needed_);
  }
  double operator()(double stored, std::uint64_t index) {
    const std::uint64_t along = index / inner_ % extent_;
    const std::uint64_t position =
        block_ == 0 ? along
                    : (((index / inner_ / extent_ * blocks_) + (along / block_)) * inner_) +
                          (index % inner_);
    if (position != last_) {
      last_ = position;
      scale_ = scales_.at(position);
      zero_ = has_nibbles_ ? nibble_at(position) : zeros_.at(position);
    }
    return (stored - zero_) * scale_;
  }

 private:
  double nibble_at(std::uint64_t position) {
    const std::uint64_t block = position % blocks_;
    const auto byte =
        static_cast<unsigned>(zeros_.at((position / blocks_ * ((blocks_ + 1) / 2)) + (block / 2)));
    return byte >> (block % 2 * 4) & 15U;
  }

  QuantizationParameters scales_;
  QuantizationParameters zeros_;
  std::uint64_t block_;
  bool has_nibbles_;
  std::uint64_t extent_ = 1;
  std::uint64_t inner_ = 1;
  std::uint64_t blocks_ = 1;
  std::uint64_t needed_ = 1;
  std::uint64_t last_ = UINT64_MAX;
  double scale_ = 1;
  double zero_ = 0;
};

// Reads real elements in bulk, as doubles. Elements of an unknown type are read as bytes.
class ElementReader {
 public:
  ElementReader(const Reading& reading, bool as_stored)
      : reading_(reading),
        element_(reading.type().element == ElementType::unknown ? ElementType::uint8
                                                                : reading.type().element),
        bits_(traits(element_).bits) {
    if (is_sparse(reading)) {
      sparse_.emplace(*reading.model, reading.tensor);
    } else {
      bytes_.emplace(*reading.model, reading.tensor, as_stored);
      if (reading.is_transposed) whole_ = bytes_->piece(0, UINT64_MAX);
    }
    if (reading.scaling.scale.as<std::monostate>() == nullptr) dequantizer_.emplace(reading);
    if (dequantizer_ && !dequantizer_->is_valid()) dequantizer_.reset();
    if (bits_ <= 16 && size() >> bits_ > 0) {
      for (std::uint64_t pattern = 0; pattern >> bits_ == 0; ++pattern)
        table_.push_back(real_part(decode_element(element_, pattern)));
    }
  }

  std::uint64_t size() const {
    return reading_.type().element == ElementType::unknown && bytes_
               ? bytes_->size()
               : reading_.type().element_count().value_or(0);
  }

  /// `first` is a multiple of 8.
  void read(std::uint64_t first, std::span<double> numbers) {
    if (!bytes_ || reading_.is_transposed) {
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        const std::uint64_t index = stored_index(first + i);
        numbers[i] = sparse_ ? real_part(sparse_->at(index)) : decode(whole_, index);
      }
    } else if (const auto bytes =
                   bytes_->piece(first / 8 * bits_, (numbers.size() * bits_ + 7) / 8);
               element_ == ElementType::float32) {
      for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = load<float>(bytes, i);
    } else if (bits_ == 16 && !table_.empty()) {
      for (std::size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = table_[load<std::uint16_t>(bytes, i)];
    } else {
      for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = decode(bytes, i);
    }
    for (std::size_t i = 0; dequantizer_ && i < numbers.size(); ++i)
      numbers[i] = (*dequantizer_)(numbers[i], stored_index(first + i));
  }

 private:
  template <class Stored>
  static Stored load(std::string_view bytes, std::size_t index) {
    Stored stored{};
    std::memcpy(&stored, &bytes[index * sizeof stored], sizeof stored);
    return stored;
  }
  std::uint64_t stored_index(std::uint64_t index) const {
    if (!reading_.is_transposed) return index;
    const auto rows = static_cast<std::uint64_t>(reading_.type().dims[0].size);
    return (index % rows * reading_.type().dims[1].size) + (index / rows);
  }
  double decode(std::string_view bytes, std::uint64_t index) const {
    const std::uint64_t bit = index * bits_;
    std::uint64_t pattern = 0;
    std::memcpy(&pattern, &bytes[bit / 8], (bit % 8 + bits_ + 7) / 8);
    pattern = pattern >> (bit % 8) & (UINT64_MAX >> (64 - bits_));
    return table_.empty() ? real_part(decode_element(element_, pattern)) : table_[pattern];
  }

  const Reading& reading_;
  ElementType element_;
  unsigned bits_;
  std::optional<TensorBytes> bytes_;
  std::optional<TensorValues> sparse_;
  std::optional<Dequantizer> dequantizer_;
  std::string_view whole_;
  std::vector<double> table_;
};

// Accumulates the largest distance and the L2 norms of the difference and of the first tensor.
class DeviationSum {
 public:
  void add(double x, double y) {
    if (std::isfinite(x)) reference_ += x * x;
    if (std::bit_cast<std::uint64_t>(x) != std::bit_cast<std::uint64_t>(y) &&
        (!std::isnan(x) || !std::isnan(y)))
      add_distance(std::isnan(x - y) ? HUGE_VAL : std::abs(x - y));
  }
  void add(const Scalar& a, const Scalar& b) {
    std::visit(
        [&]<class X, class Y>(X x, Y y) {
          if constexpr (std::is_same_v<X, Y> && std::is_integral_v<X>) {
            // A double cannot tell large integers apart.
            reference_ += static_cast<double>(x) * static_cast<double>(x);
            if (x != y)
              add_distance(static_cast<double>(static_cast<std::uint64_t>(std::max(x, y)) -
                                               static_cast<std::uint64_t>(std::min(x, y))));
          } else if constexpr (std::is_same_v<X, Y> && std::is_same_v<X, std::complex<double>>) {
            const std::uint64_t before = differing_;
            add(x.real(), y.real());
            add(x.imag(), y.imag());
            differing_ = std::min(differing_, before + 1);
          } else if constexpr (std::is_arithmetic_v<X> && std::is_arithmetic_v<Y>) {
            add(static_cast<double>(x), static_cast<double>(y));
          } else if (a != b) {
            add_distance(HUGE_VAL);
          }
        },
        a, b);
  }
  Deviation finish(std::uint64_t elements) const {
    return {largest_, squares_ == 0 ? 0 : std::sqrt(squares_ / reference_), differing_, elements};
  }

 private:
  void add_distance(double distance) {
    ++differing_;
    largest_ = std::max(largest_, distance);
    squares_ += distance * distance;
  }

  double largest_ = 0;
  double squares_ = 0;
  double reference_ = 0;
  std::uint64_t differing_ = 0;
};

// For strings, complex numbers and 64-bit integers, which a double cannot hold, and for two sparse
// tensors.
Deviation scalar_deviation(const Reading& a, const Reading& b) {
  TensorValues first(*a.model, a.tensor);
  TensorValues second(*b.model, b.tensor);
  if (first.size() != second.size()) fail("their shapes do not agree");
  DeviationSum sum;
  const auto add = [&](std::uint64_t index) {
    checkpoint();
    sum.add(first.at(index), second.at(index));
  };
  if (is_sparse(a) && is_sparse(b)) {
    std::set<std::uint64_t> positions;
    for (const TensorValues* values : {&first, &second}) {
      for (const auto& [position, index] : values->sparse_positions()) positions.insert(position);
    }
    std::ranges::for_each(positions, add);
  } else {
    for (std::uint64_t index = 0; index < first.size(); ++index) add(index);
  }
  return sum.finish(first.size());
}

// Whether its strides only put the axes in another order, as channels_last does.
bool is_permuted(const Reading& reading) {
  const TensorData& data = Storage::data(*reading.model, reading.tensor);
  const auto dims = reading.type().dims;
  if (data.view == nullptr || data.decode != nullptr || data.view->first != 0 ||
      data.view->strides.size() != dims.size() || reading.type().byte_size() != data.size ||
      reading.is_transposed || reading.scaling.scale.as<std::monostate>() == nullptr)
    return false;
  std::multiset<std::pair<std::uint64_t, std::uint64_t>> axes;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis].size != 1) axes.emplace(data.view->strides[axis], dims[axis].size);
  }
  std::uint64_t expected = 1;
  return std::ranges::all_of(axes, [&](const auto& axis) {
    return axis.first == std::exchange(expected, expected * axis.second);
  });
}

}  // namespace

Deviation deviation(const Reading& a, const Reading& b) {
  const auto needs_scalar_path = [](const Reading& reading) {
    const ElementTraits& element = traits(reading.type().element);
    return element.encoding == Encoding::string || element.encoding == Encoding::complex ||
           (element.bits == 64 && element.encoding != Encoding::floating);
  };
  if (needs_scalar_path(a) || needs_scalar_path(b) || (is_sparse(a) && is_sparse(b)))
    return scalar_deviation(a, b);
  const bool as_stored =
      is_permuted(a) && is_permuted(b) &&
      have_same_encoding(Storage::data(*a.model, a.tensor), Storage::data(*b.model, b.tensor));
  ElementReader first(a, as_stored);
  ElementReader second(b, as_stored);
  const std::uint64_t size = first.size();
  if (size != second.size()) return {HUGE_VAL, HUGE_VAL, std::max(size, second.size()), size};
  std::vector<double> x(std::min(size, kPieceElements));
  std::vector<double> y(x.size());
  DeviationSum sum;
  for (std::uint64_t start = 0; start < size; start += kPieceElements) {
    const std::size_t count = std::min(kPieceElements, size - start);
    first.read(start, std::span(x).first(count));
    second.read(start, std::span(y).first(count));
    for (std::size_t i = 0; i < count; ++i) sum.add(x[i], y[i]);
  }
  return sum.finish(size);
}

void for_each_piece(const Reading& reading,
                    const std::function<void(std::span<const double>)>& visit) {
  ElementReader reader(reading, false);
  std::vector<double> numbers(std::min(reader.size(), kPieceElements));
  for (std::uint64_t start = 0; start < reader.size(); start += kPieceElements) {
    const auto piece = std::span(numbers).first(std::min(kPieceElements, reader.size() - start));
    reader.read(start, piece);
    visit(piece);
  }
}

bool has_valid_scaling(const Reading& reading) { return Dequantizer(reading).is_valid(); }

}  // namespace irlens
