#include <algorithm>
#include <complex>

#include "base/fail.h"
#include "bindings.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

namespace irlens::python {
namespace {

using enum ElementType;

constexpr ElementType kInNumpy[] = {boolean, int8,    int16,     int32,     int64,
                                    uint8,   uint16,  uint32,    uint64,    float16,
                                    float32, float64, complex64, complex128};

// The narrowest of NumPy's types that holds every value exactly.
ElementType numpy_element(ElementType element) {
  if (std::ranges::count(kInNumpy, element) != 0) return element;
  switch (traits(element).encoding) {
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

nb::object from_bytes(std::string_view bytes, ElementType element) {
  return nb::module_::import_("numpy").attr("frombuffer")(nb::bytearray(bytes.data(), bytes.size()),
                                                          to_string(element));
}

template <class Wide>
nb::object widened(TensorValues& values, ElementType wide) {
  std::vector<Wide> elements(values.size());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::visit(
        [&]<class T>(T scalar) {
          if constexpr (std::is_convertible_v<T, Wide>) elements[i] = static_cast<Wide>(scalar);
        },
        values.at(i));
  }
  return from_bytes(
      {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Wide)}, wide);
}

nb::object strings(TensorValues& values) {
  nb::list items;
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    const auto text = std::get<std::string_view>(values.at(i));
    items.append(nb::bytes(text.data(), text.size()));
  }
  return nb::module_::import_("numpy").attr("array")(items, "object");
}

nb::object flat_array(const Model& model, TensorId id) {
  TensorValues values(model, id);
  const ElementType element = values.type().element;
  const Encoding encoding = traits(element).encoding;
  if (encoding == Encoding::string) return strings(values);
  if (numpy_element(element) == element && model[id].sparse_values == TensorId::none) {
    const std::string bytes = model.read(id);
    if (const std::string fault = size_mismatch(values.type(), bytes.size()); !fault.empty())
      throw Error(fault);
    return from_bytes(bytes, element);
  }
  const nb::object wide = encoding == Encoding::floating ? widened<double>(values, float64)
                          : encoding == Encoding::complex
                              ? widened<std::complex<double>>(values, complex128)
                              : widened<std::int64_t>(values, int64);
  return wide.attr("astype")(to_string(numpy_element(element)));
}

}  // namespace

nb::object to_numpy(const Model& model, TensorId id) {
  return flat_array(model, id).attr("reshape")(
      to_list(model[id].type.dims, [](const Dim& dim) { return dim.size; }));
}

}  // namespace irlens::python
