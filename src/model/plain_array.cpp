#include "model/plain_array.h"

#include <algorithm>
#include <complex>
#include <cstring>

#include "base/fail.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

using enum ElementType;

constexpr ElementType kInNumpy[] = {boolean, int8,    int16,     int32,     int64,
                                    uint8,   uint16,  uint32,    uint64,    float16,
                                    float32, float64, complex64, complex128};

constexpr std::uint64_t kChunkBytes = 1U << 20U;

ElementType plain_element(ElementType element) {
  if (std::ranges::count(kInNumpy, element) != 0) return element;
  switch (traits(element).encoding) {
    case Encoding::string:
      fail("its elements are strings");
    case Encoding::floating:
      return float32;
    case Encoding::complex:
      return complex64;
    case Encoding::unsigned_integer:
      return uint8;
    default:
      return traits(element).bits <= 8 ? int8 : int64;
  }
}

template <class Wide>
void write_converted(TensorValues& values, const Sink& sink) {
  for (std::uint64_t first = 0; first < values.size(); first += kChunkBytes / sizeof(Wide)) {
    const std::size_t count = std::min(values.size() - first, kChunkBytes / sizeof(Wide));
    std::string chunk(count * sizeof(Wide), 0);
    for (std::size_t i = 0; i < count; ++i) {
      std::visit(
          [&]<class T>(T scalar) {
            if constexpr (std::is_constructible_v<Wide, T>) {
              const auto wide = static_cast<Wide>(scalar);
              std::memcpy(&chunk[i * sizeof wide], &wide, sizeof wide);
            }
          },
          values.at(first + i));
    }
    sink(chunk);
  }
}

void write_as_stored(const Model& model, TensorId id, const Sink& sink) {
  const TensorData& data = Storage::data(model, id);
  // A tensor that a framework owns may be converted whole on each read, so it is read only once.
  if (data.source == nullptr || data.source->is_lent() || data.decode != nullptr ||
      data.view != nullptr) {
    const std::string bytes = model.read(id);
    if (const std::string fault = size_mismatch(model[id].type, bytes.size()); !fault.empty())
      throw Error(fault);
    return sink(bytes);
  }
  for (std::uint64_t done = 0; done < data.size; done += kChunkBytes)
    sink(data.source->read(data.offset + done, std::min(kChunkBytes, data.size - done)));
}

// Makes a sparse tensor dense by copying each stored value to its position.
PlainArray densified(const Model& model, TensorId id, TensorValues& values) {
  if (values.size() > kMostSparseElements) fail("it is too large to make dense");
  const PlainArray stored = plain_array(model, model[id].sparse_values);
  const std::size_t width = traits(stored.element).bits / 8;
  PlainArray array{stored.element, std::string(values.size() * width, 0)};
  for (const auto& [position, index] : values.sparse_positions()) {
    if (position < values.size())
      array.bytes.replace(position * width, width, stored.bytes, index * width, width);
  }
  return array;
}

}  // namespace

void write_plain_array(const Model& model, TensorId id,
                       const std::function<void(ElementType)>& begin, const Sink& sink) {
  auto values = std::make_unique<TensorValues>(model, id);
  const ElementType element = plain_element(values->type().element);
  if (model[id].sparse_values != TensorId::none) {
    const PlainArray array = densified(model, id, *values);
    begin(element);
    return sink(array.bytes);
  }
  begin(element);
  if (element == values->type().element) {
    values.reset();  // It may hold a copy.
    return write_as_stored(model, id, sink);
  }
  switch (element) {
    case float32:
      return write_converted<float>(*values, sink);
    case complex64:
      return write_converted<std::complex<float>>(*values, sink);
    case uint8:
      return write_converted<std::uint8_t>(*values, sink);
    case int8:
      return write_converted<std::int8_t>(*values, sink);
    default:
      return write_converted<std::int64_t>(*values, sink);
  }
}

PlainArray plain_array(const Model& model, TensorId id) {
  PlainArray array;
  write_plain_array(
      model, id,
      [&](ElementType element) {
        array.element = element;
        array.bytes.reserve(model[id].type.element_count().value_or(0) *
                            (traits(element).bits / 8));
      },
      [&](std::string_view chunk) { array.bytes += chunk; });
  return array;
}

}  // namespace irlens
