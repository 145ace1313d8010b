#include "base/file_names.h"
#include "base/progress.h"
#include "base/strings.h"
#include "bindings.h"
#include "formats/load.h"
#include "formats/tensorrt/plan.h"
#include "model/storage.h"
#include "os/browser.h"
#include "os/output_file.h"
#include "profiles/load.h"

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

template <class Load>
SharedModel load_without_lock(Load load) {
  const nb::gil_scoped_release release;
  return std::make_shared<Model>(load());
}

// The library's own threads must not wait for the lock, which their caller may hold.
void run_signal_handlers() {
  if (PyGILState_GetThisThreadState() == nullptr) return;
  const nb::gil_scoped_acquire lock;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void bind_loading(nb::module_& module) {
  nb::class_<LoadOptions>(module, "LoadOptions")
      .def(nb::init<>())
      .def_rw("external_data_dir", &LoadOptions::external_data_dir)
      .def_rw("ignore_external_data", &LoadOptions::ignore_external_data)
      .def_rw("graph", &LoadOptions::graph)
      .def_rw("ptd_files", &LoadOptions::ptd_files)
      .def_rw("etrecord", &LoadOptions::etrecord)
      .def_rw("profile", &LoadOptions::profile);
  module.def("load", [](const std::filesystem::path& path, const LoadOptions& options) {
    return load_without_lock([&] { return load(path, options); });
  });
  module.def("load_bytes", [](const nb::bytes& bytes, const LoadOptions& options) {
    std::string copy(bytes.c_str(), bytes.size());
    return load_without_lock([&] { return load_bytes(std::move(copy), options); });
  });
  module.def("load_in_place_of", [](const std::filesystem::path& path, const nb::bytes& bytes,
                                    const LoadOptions& options) {
    return std::make_shared<Model>(load_in_place_of(path, {bytes.c_str(), bytes.size()}, options));
  });
  module.def("plan_start", [](const nb::bytes& bytes) {
    return tensorrt::plan_start({bytes.c_str(), bytes.size()});
  });
}

void bind_errors(nb::module_& module) {
  static const nb::handle any = nb::exception<Error>(module, "Error").release();
  static const nb::handle plan = nb::exception<PlanError>(module, "PlanError", any).release();
  any.attr("__module__") = "irlens";
  // A message may quote a path that is not UTF-8, which nanobind's own translator would refuse.
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const PlanError& error) {
      PyErr_SetObject(plan.ptr(), to_str(error.what()).ptr());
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
  irlens::python::bind_check(module);
  irlens::python::bind_diff(module);
  python::bind_loading(module);
  module.def("open_in_chosen_browser", irlens::open_in_chosen_browser);
  module.def("is_stream", irlens::is_stream);
  module.def("is_read_with", irlens::Storage::reads);
  module.def("harmless_file_name", [](const nanobind::str& name) {
    return irlens::harmless_file_name(python::from_str(name));
  });
}
