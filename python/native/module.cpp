#include "base/file_names.h"
#include "base/progress.h"
#include "base/strings.h"
#include "bindings.h"
#include "formats/tensorrt/plan.h"
#include "irlens/error.h"
#include "os/browser.h"
#include "os/output_file.h"

namespace irlens::python {

nb::str to_str(std::string_view text) {
  PyObject* decoded =
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

std::string from_str(nb::handle text) {
  PyObject* encoded = PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape");
  if (encoded == nullptr) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

std::string error_text(const nb::python_error& error) {
  return concat(from_str(error.type().attr("__name__")), ": ", from_str(nb::str(error.value())));
}

namespace {

// Worker threads of the library skip this, since their caller may hold the lock while it waits.
void run_signal_handlers() {
  if (PyGILState_GetThisThreadState() == nullptr) return;
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_errors(nb::module_& module) {
  static const nb::handle any = nb::exception<Error>(module, "Error").release();
  any.attr("__module__") = "irlens";
  // A message may quote a path that is not UTF-8, which nanobind's own translator would refuse.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(any.ptr(), to_str(error.what()).ptr());
    }
  });
}

}  // namespace
}  // namespace irlens::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  namespace python = irlens::python;
  // A notebook's variables outlive the interpreter, and that is no leak.
  nanobind::set_leak_warnings(false);
  irlens::stop_if_interrupted = python::run_signal_handlers;
  python::bind_errors(module);
  python::bind_rows(module);
  python::bind_model(module);
  python::bind_builder(module);
  python::bind_requests(module);
  module.def("plan_start", [](const nanobind::bytes& bytes) {
    return irlens::tensorrt::plan_start({bytes.c_str(), bytes.size()});
  });
  module.def("open_in_browser", irlens::open_in_browser);
  module.def("is_stream", irlens::is_stream);
  module.def("harmless_file_name", [](const nanobind::str& name) {
    return irlens::harmless_file_name(python::from_str(name));
  });
}
