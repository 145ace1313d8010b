// One function for each request. None of them names an option: see keywords.h.

#include "base/strings.h"
#include "base/unicode.h"
#include "compare/candidates.h"
#include "dumps/npy.h"
#include "formats/support/companion.h"
#include "keywords.h"
#include "os/output_file.h"
#include "requests/check.h"
#include "requests/compare.h"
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
                        as(ReportFormat::json), as(ReportFormat::junit),
                        as(ReportFormat::markdown));
}

void bind_diff(nb::module_& module) {
  using requests::DiffRequest;
  nb::class_<Compared>(module, "Diff")
      .def("is_same", [](const Compared& self) { return self.diff.is_same(); })
      .def("has_changes", [](const Compared& self) { return self.diff.has_changes(); })
      .def("unknown", [](const Compared& self) { return to_list(self.diff.unknown, to_str); })
      .def("json", [](const Compared& self) { return to_str(diff_json(self.diff)); })
      .def("markdown",
           [](const Compared& self, const nb::kwargs& keywords) {
             return to_str(self.markdown(filled<DiffRequest>(keywords).nodes));
           })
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

void bind_compare(nb::module_& module) {
  using requests::ComparedRuns;
  using requests::CompareRequest;
  nb::class_<ComparedRuns>(module, "Comparison")
      .def("json",
           [](const ComparedRuns& self) { return to_str(comparison_json(self.comparison)); })
      .def("with_errors", &ComparedRuns::with_errors)
      .def("culprits",
           [](const ComparedRuns& self) {
             return to_list(self.comparison.culprits, [&](const Culprit& culprit) {
               return to_object(self.b.model, culprit.node);
             });
           })
      .def(
          "text",
          [](const ComparedRuns& self, const nb::kwargs& keywords) {
            return to_str(comparison_text(self.comparison, filled<CompareRequest>(keywords).nodes));
          })
      .def("write", [](const ComparedRuns& self, const nb::kwargs& keywords) {
        const auto request = filled<CompareRequest>(keywords);
        Extracted written = without_lock([&] { return request.write(self); });
        return std::pair(std::move(written.files), to_list(written.warnings, to_str));
      });
  module.def("compare",
             [](const Input& a, const Input& b, bool has_same_inputs, const nb::kwargs& keywords) {
               auto request = filled<CompareRequest>(keywords);
               request.has_same_inputs = has_same_inputs;
               return without_lock([&] { return request.compare(a, b); });
             });
  module.def("paired_inputs", [](const Input& a, const Input& b) {
    return to_list(
        comparing::paired_inputs(*a.model, *b.model), [&](const std::array<ValueId, 2>& pair) {
          return nb::make_tuple(to_str((*a.model)[pair[0]].name), to_str((*b.model)[pair[1]].name));
        });
  });
  module.def("read_arrays", [](const std::filesystem::path& path) {
    return about_file("inputs", path, [&] {
      return to_list(dumps::read_named_tensors(path)[0][0], [](const auto& named) {
        const std::string file = dumps::to_npy(named.second);
        return nb::make_tuple(to_str(named.first), nb::bytes(file.data(), file.size()));
      });
    });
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
  bind_compare(module);
}

}  // namespace irlens::python
