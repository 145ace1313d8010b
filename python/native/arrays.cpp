#include "bindings.h"
#include "model/plain_array.h"
#include "model/tensor_values.h"

namespace irlens::python {
namespace {

nb::object strings(const Model& model, TensorId id) {
  TensorValues values(model, id);
  nb::list items;
  for (std::uint64_t i = 0; i < values.size(); ++i) {
    const auto text = std::get<std::string_view>(values.at(i));
    items.append(nb::bytes(text.data(), text.size()));
  }
  return nb::module_::import_("numpy").attr("array")(items, "object");
}

nb::object flat_array(const Model& model, TensorId id) {
  if (model[id].type.element == ElementType::string) return strings(model, id);
  const auto [element, bytes] = plain_array(model, id);
  return nb::module_::import_("numpy").attr("frombuffer")(nb::bytearray(bytes.data(), bytes.size()),
                                                          to_string(element));
}

}  // namespace

nb::object to_numpy(const Model& model, TensorId id) {
  return flat_array(model, id).attr("reshape")(
      to_list(model[id].type.dims, [](const Dim& dim) { return dim.size; }));
}

}  // namespace irlens::python
