#include "irlens/check.h"

#include "bindings.h"

namespace irlens::python {

void bind_check(nb::module_& module) {
  nb::class_<CheckOptions>(module, "CheckOptions")
      .def(nb::init<>())
      .def_rw("expect", &CheckOptions::expect)
      .def_rw("expect_text", &CheckOptions::expect_text)
      .def_rw("delegates", &CheckOptions::delegates)
      .def_rw("no_fallback", &CheckOptions::no_fallback)
      .def_rw("ignore_quantize", &CheckOptions::ignore_quantize)
      .def_rw("forbidden", &CheckOptions::forbidden)
      .def_rw("required", &CheckOptions::required);
  module.def("update_expectations", update_expectations);
  module.def("check", [](const Model& model, const CheckOptions& options) {
    const CheckResult result = check(model, options);
    const auto as = [&](ReportFormat format) { return to_str(report(model, result, {format})); };
    return nb::make_tuple(static_cast<int>(result.outcome), as(ReportFormat::text),
                          as(ReportFormat::json), as(ReportFormat::junit));
  });
}

}  // namespace irlens::python
