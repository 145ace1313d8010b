// One function for each request. None of them names an option: see keywords.h.

#include "base/strings.h"
#include "base/unicode.h"
#include "keywords.h"
#include "os/output_file.h"
#include "requests/check.h"
#include "requests/diff.h"
#include "requests/draw.h"
#include "requests/explain.h"
#include "requests/extract.h"
#include "requests/inspect.h"
#include "requests/load.h"
#include "requests/show.h"
#include "requests/stats.h"

namespace irlens::python {
namespace {

using requests::Compared;
using requests::Input;

// Lets other Python threads run. The weights of live objects take the lock back when they are read.
template <class Work>
auto without_lock(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

template <class Request>
Request filled(const nb::kwargs& keywords) {
  Request request(python_caller());
  fill(request, keywords);
  return request;
}

template <class Request>
auto run(const Input& whole, const nb::kwargs& keywords) {
  Request request(python_caller());
  const Input input = fill_for(whole, request, keywords);
  return without_lock([&] { return request.run(input); });
}

template <class Request>
nb::str run_for_text(const Input& input, const nb::kwargs& keywords) {
  return to_str(run<Request>(input, keywords));
}

Input load_source(nb::handle source, const nb::kwargs& keywords) {
  auto request = filled<requests::LoadRequest>(keywords);
  if (nb::isinstance<Input>(source)) return request.run_on(nb::cast<Input>(source));
  if (nb::isinstance<Model>(source)) return request.run_on_live(nb::cast<SharedModel>(source));
  if (nb::isinstance<nb::bytes>(source)) {
    const auto bytes = nb::borrow<nb::bytes>(source);
    request.content.emplace(bytes.c_str(), bytes.size());
  } else if (!nb::try_cast(source, request.file)) {
    throw nb::value_error("a path cannot hold a null byte");
  }
  return without_lock([&] { return request.run(); });
}

void save_snapshot(const Input& input, const std::filesystem::path& path,
                   const nb::kwargs& keywords) {
  input.refuse_to_overwrite(path);
  keywords["json"] = true;
  write_file(path, run<requests::ShowRequest>(input, keywords));
}

nb::bytes picture_contents(const Input& whole, DrawFormat format, const nb::kwargs& keywords) {
  requests::DrawRequest request(python_caller());
  const Input input = fill_for(whole, request, keywords);
  const std::string bytes = without_lock([&] { return request.contents(input, format); });
  return nb::bytes(bytes.data(), bytes.size());
}

nb::str explain_subject(const Input& whole, std::optional<Ref> subject,
                        const nb::kwargs& keywords) {
  requests::ExplainRequest request(python_caller());
  if (subject) request.subject = subject->subject;
  return to_str(request.run(fill_for(whole, request, keywords)));
}

nb::tuple check_model(const Input& whole, std::optional<std::string> expect_text,
                      const nb::kwargs& keywords) {
  requests::CheckRequest request(python_caller());
  request.settings.expect_text = std::move(expect_text);
  const Input input = fill_for(whole, request, keywords);
  const CheckResult result = without_lock([&] { return request.run(input); });
  const auto as = [&](ReportFormat format) {
    return to_str(report(*input.model, result, {format}));
  };
  return nb::make_tuple(static_cast<int>(result.outcome), as(ReportFormat::text),
                        as(ReportFormat::json), as(ReportFormat::junit));
}

void bind_diff(nb::module_& module) {
  using requests::DiffRequest;
  nb::class_<Compared>(module, "Diff")
      .def("is_same", [](const Compared& self) { return self.diff.is_same(); })
      .def("has_changes", [](const Compared& self) { return self.diff.has_changes(); })
      .def("unknown", [](const Compared& self) { return to_list(self.diff.unknown, to_str); })
      .def("json", [](const Compared& self) { return to_str(diff_json(self.diff)); })
      .def("merged", [](const Compared& self) { return self.merged(/*redact=*/false); })
      .def("text",
           [](const Compared& self, const nb::kwargs& keywords) {
             return to_str(diff_text(self.diff, filled<DiffRequest>(keywords).nodes));
           })
      .def("draw", [](const Compared& self, const nb::kwargs& keywords) {
        const auto request = filled<DiffRequest>(keywords);
        without_lock([&] { request.draw(self); });
      });
  module.def("diff", [](const Input& a, const Input& b, const nb::kwargs& keywords) {
    const auto request = filled<DiffRequest>(keywords);
    return without_lock([&] { return request.compare(a, b); });
  });
  module.def("diff_passes", [](nb::handle folder, const nb::kwargs& keywords) {
    keywords["a"] = folder;
    auto request = filled<DiffRequest>(keywords);
    return to_str(without_lock([&] { return request.compare_passes().text; }));
  });
}

}  // namespace

void bind_requests(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def_ro("model", &Input::model)
      .def("traced_to", &Input::traced_to);
  nb::enum_<DrawFormat>(module, "DrawFormat")
      .value("svg", DrawFormat::svg)
      .value("dot", DrawFormat::dot)
      .value("json", DrawFormat::json)
      .value("html", DrawFormat::html);

  module.def("load", load_source);
  module.def("show", run_for_text<requests::ShowRequest>);
  module.def("validate_show",
             [](const nb::kwargs& keywords) { filled<requests::ShowRequest>(keywords); });
  module.def("save", save_snapshot);
  module.def("stats", run_for_text<requests::StatsRequest>);
  module.def("draw", run<requests::DrawRequest>);
  module.def("picture", picture_contents);
  module.def("view", run<requests::ViewRequest>);
  module.def("explain", explain_subject, nb::arg(), nb::arg().none(), nb::arg("keywords"));
  module.def("check", check_model, nb::arg(), nb::arg().none(), nb::arg("keywords"));
  module.def("inspect", [](const Input& input, const nb::kwargs& keywords) {
    return to_str(escaped_lines(join(run<requests::InspectRequest>(input, keywords), "\n")));
  });
  module.def("extract", [](const Input& input, const nb::kwargs& keywords) {
    Extracted extracted = run<requests::ExtractRequest>(input, keywords);
    return std::pair(std::move(extracted.files), to_list(extracted.warnings, to_str));
  });
  bind_diff(module);
}

}  // namespace irlens::python
