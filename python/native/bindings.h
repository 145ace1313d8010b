#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <string>
#include <string_view>

#include "irlens/explain.h"
#include "irlens/model.h"

namespace irlens::python {

namespace nb = nanobind;

using SharedModel = std::shared_ptr<Model>;

/// One row of a model, which it keeps alive.
template <class Id>
struct Handle {
  SharedModel model;
  Id id;

  decltype(auto) row() const { return (*model)[id]; }
};

/// A row that is not tied to a model yet.
struct Ref {
  Subject subject;
};

// A model's text need not be UTF-8, so stray bytes become surrogates, as in file names.
nb::str to_str(std::string_view text);
std::string from_str(nb::handle text);

/// `ValueError: its message`
std::string error_text(const nb::python_error& error);

/// A Node, Value, Graph or Tensor, or None for `none`.
template <class Id>
nb::object to_object(const SharedModel& model, Id id) {
  return id == Id::none ? nb::none() : nb::cast(Handle<Id>{model, id});
}

template <class Items, class Convert>
nb::list to_list(const Items& items, Convert convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

template <class Ids>
nb::list to_objects(const SharedModel& model, const Ids& ids) {
  return to_list(ids, [&](auto id) { return to_object(model, id); });
}

nb::dict to_dict(const SharedModel& model, Attributes attributes);
nb::object to_numpy(const Model& model, TensorId id);

void bind_rows(nb::module_& module);
void bind_model(nb::module_& module);
void bind_requests(nb::module_& module);
void bind_builder(nb::module_& module);

}  // namespace irlens::python
