#include "model/tensor_values.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/arithmetic.h"
#include "base/fail.h"
#include "base/strings.h"
#include "model/element_type.h"

namespace irlens {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kWindowBytes = 4096;

Scalar zero_of(ElementType element) {
  switch (traits(element).encoding) {
    case Encoding::boolean:
      return false;
    case Encoding::signed_integer:
      return std::int64_t{0};
    case Encoding::unsigned_integer:
      return std::uint64_t{0};
    case Encoding::complex:
      return std::complex<double>();
    case Encoding::string:
      return std::string_view();
    default:
      return 0.0;
  }
}

}  // namespace

Scalar decode_element(ElementType element, std::uint64_t bits) {
  const unsigned spare = 64 - traits(element).bits;
  switch (traits(element).encoding) {
    case Encoding::boolean:
      return bits != 0;
    case Encoding::signed_integer:
      return static_cast<std::int64_t>(bits << spare) >> spare;
    case Encoding::unsigned_integer:
      return bits;
    default:
      return decode_float(element, bits);
  }
}

TensorValues::TensorValues(const Model& model, TensorId id)
    : type_(model[id].type), data_(Storage::data(model, id)) {
  const auto count = type_.element_count();
  if (!count) fail("its shape is not valid");
  if (type_.element == ElementType::unknown) fail("its element type is unknown");
  size_ = *count;
  if (model[id].sparse_values != TensorId::none) {
    index_sparse(model, model[id]);
    return;
  }
  const bool is_string = type_.element == ElementType::string;
  const bool windowed =
      data_.source != nullptr && data_.decode == nullptr && data_.view == nullptr && !is_string;
  if (!windowed) window_ = model.read(id);
  if (is_string) {
    index_strings();
  } else if (auto why = size_mismatch(type_, windowed ? data_.size : window_.size());
             !why.empty()) {
    throw Error(why);
  }
}

void TensorValues::index_strings() {
  std::string_view rest = window_;
  for (std::uint32_t length = 0; rest.size() >= sizeof length;) {
    std::memcpy(&length, rest.data(), sizeof length);
    rest.remove_prefix(sizeof length);
    if (length > rest.size()) fail("its last string is cut off");
    strings_.push_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  if (strings_.size() != size_) {
    fail("it holds {}, but its shape needs {}", counted(strings_.size(), "string"), size_);
  }
}

void TensorValues::index_sparse(const Model& model, const Tensor& tensor) {
  sparse_values_ = std::make_unique<TensorValues>(model, tensor.sparse_values);
  if (sparse_values_->type().element != type_.element) fail("its values are of another type");
  const std::uint64_t count = sparse_values_->size();
  if (count == 0) return;
  TensorValues indices(model, tensor.sparse_indices);
  const bool flat = indices.size() == count;
  if (traits(indices.type().element).encoding != Encoding::signed_integer ||
      (!flat && checked_product(count, type_.dims.size()) != indices.size())) {
    fail("its indices do not match its values");
  }
  std::uint64_t next = 0;
  const auto index_below = [&](std::uint64_t limit) {
    const auto index = static_cast<std::uint64_t>(std::get<std::int64_t>(indices.at(next++)));
    if (index >= limit) fail("one of its indices is out of range");
    return index;
  };
  for (std::uint64_t i = 0; i < count; ++i) {
    std::uint64_t position = flat ? index_below(size_) : 0;
    for (std::size_t axis = 0; !flat && axis < type_.dims.size(); ++axis) {
      const auto extent = static_cast<std::uint64_t>(type_.dims[axis].size);
      position = position * extent + index_below(extent);
    }
    sparse_positions_[position] = i;
  }
}

std::uint64_t TensorValues::bits_at(std::uint64_t first_bit, unsigned count) {
  const std::uint64_t first = first_bit / 8;
  const std::uint64_t length = (first_bit % 8 + count + 7) / 8;
  if (first < window_start_ || first + length > window_start_ + window_.size()) {
    window_ = data_.source->read(data_.offset + first, std::min(kWindowBytes, data_.size - first));
    window_start_ = first;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, &window_[first - window_start_], length);
  return bits >> (first_bit % 8) & (UINT64_MAX >> (64 - count));
}

Scalar TensorValues::at(std::uint64_t index) {
  if (sparse_values_) {
    const auto found = sparse_positions_.find(index);
    return found == sparse_positions_.end() ? zero_of(type_.element)
                                            : sparse_values_->at(found->second);
  }
  const unsigned width = traits(type_.element).bits;
  const std::uint64_t first = index * width;
  switch (traits(type_.element).encoding) {
    case Encoding::string:
      return strings_[index];
    case Encoding::complex: {
      const auto part = width == 32   ? ElementType::float16
                        : width == 64 ? ElementType::float32
                                      : ElementType::float64;
      const double real = decode_float(part, bits_at(first, width / 2));
      return std::complex(real, decode_float(part, bits_at(first + width / 2, width / 2)));
    }
    default:
      return decode_element(type_.element, bits_at(first, width));
  }
}

std::string size_mismatch(const Type& type, std::uint64_t bytes) {
  const unsigned bits = traits(type.element).bits;
  if (bits == 0) return {};
  const auto needed = type.byte_size();
  if (!needed) return "its shape is not valid";
  // Producers pad the types that are narrower than a byte.
  if (bytes == *needed || (bits < 8 && bytes > *needed)) return {};
  if (bytes == 0) return "the file holds no data for it";
  return concat("it holds ", counted(bytes, "byte"), ", but ", to_string(type), " needs ",
                with_commas(*needed));
}

std::uint64_t tensor_bytes(const Model& model, TensorId id) {
  const Tensor& tensor = model[id];
  if (tensor.sparse_values == TensorId::none) {
    return tensor.type.byte_size().value_or(tensor.stored_size);
  }
  std::uint64_t bytes = tensor_bytes(model, tensor.sparse_values);
  add_saturating(bytes, tensor_bytes(model, tensor.sparse_indices));
  return bytes;
}

}  // namespace irlens
