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

template <class Wide>
PlainArray converted(TensorValues& values, ElementType element) {
  constexpr std::uint64_t kMostElements = std::uint64_t{1} << 32U;
  if (values.size() > kMostElements) fail("it is too large to make dense");
  PlainArray array{element, std::string(values.size() * sizeof(Wide), 0)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::visit(
        [&]<class T>(T scalar) {
          if constexpr (std::is_constructible_v<Wide, T>) {
            const auto wide = static_cast<Wide>(scalar);
            std::memcpy(&array.bytes[i * sizeof wide], &wide, sizeof wide);
          }
        },
        values.at(i));
  }
  return array;
}

// A sparse tensor's values are put in their places as they are.
PlainArray scattered(const Model& model, TensorId id, TensorValues& values) {
  if (values.size() > kMostSparseElements) fail("it is too large to make dense");
  const PlainArray stored = plain_array(model, model[id].sparse_values);
  const std::size_t width = traits(stored.element).bits / 8;
  PlainArray array{stored.element, std::string(values.size() * width, 0)};
  for (const auto& [place, index] : values.sparse_positions()) {
    if (place < values.size())
      array.bytes.replace(place * width, width, stored.bytes, index * width, width);
  }
  return array;
}

}  // namespace

PlainArray plain_array(const Model& model, TensorId id) {
  TensorValues values(model, id);
  const ElementType element = values.type().element;
  if (traits(element).encoding == Encoding::string) fail("its elements are strings");
  if (model[id].sparse_values != TensorId::none) return scattered(model, id, values);
  if (std::ranges::count(kInNumpy, element) != 0) {
    PlainArray array{element, model.read(id)};
    if (const std::string fault = size_mismatch(values.type(), array.bytes.size()); !fault.empty())
      throw Error(fault);
    return array;
  }
  switch (traits(element).encoding) {
    case Encoding::floating:
      return converted<float>(values, float32);
    case Encoding::complex:
      return converted<std::complex<float>>(values, complex64);
    case Encoding::unsigned_integer:
      return converted<std::uint8_t>(values, uint8);
    default:
      return traits(element).bits <= 8 ? converted<std::int8_t>(values, int8)
                                       : converted<std::int64_t>(values, int64);
  }
}

}  // namespace irlens
