#include "analysis/select/node_lookup.h"
#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "bindings.h"
#include "compat/polygraphy/report.h"
#include "irlens/bundle.h"
#include "irlens/draw.h"
#include "irlens/print.h"
#include "model/builder.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"
#include "os/output_file.h"

namespace irlens::python {
namespace {

using Self = const SharedModel&;

// Weights of live objects take the lock back when they are read.
template <class Write>
std::string without_lock(Write write) {
  const nb::gil_scoped_release release;
  return write();
}

auto printer(std::string (*print)(const Model&, const PrintOptions&)) {
  return [print](Self self, const Query& query, bool attributes, bool weights, bool source) {
    return to_str(without_lock([&] {
      return print(*self, {Selection(*self, query), attributes, weights, false, source});
    }));
  };
}

std::string snapshot_of(const Model& model, const Query& query, bool weights, bool redact) {
  return snapshot(model,
                  {.selection = Selection(model, query), .weights = weights, .redact = redact});
}

DrawOptions draw_options(const Model& model, const Query& query, DrawOptions options) {
  options.selection = Selection(model, query);
  return options;
}

template <class Id>
bool take_id(Self self, nb::handle object, Subject& subject) {
  if (!nb::isinstance<Handle<Id>>(object)) return false;
  const auto& handle = nb::cast<const Handle<Id>&>(object);
  if (handle.model != self) fail("{} belongs to another model", from_str(nb::repr(object)));
  subject = handle.id;
  return true;
}

std::optional<Ref> ref_of(Self self, nb::handle object) {
  Subject subject;
  if (take_id<NodeId>(self, object, subject) || take_id<ValueId>(self, object, subject) ||
      take_id<GraphId>(self, object, subject))
    return Ref{subject};
  return std::nullopt;
}

Attachment to_attachment(const nb::str& name, const nb::callable& make) {
  return {from_str(name), [make] {
            try {
              const auto bytes = nb::cast<nb::bytes>(make());
              return std::string(bytes.c_str(), bytes.size());
            } catch (const nb::python_error& error) {
              throw Error(error_text(error));
            }
          }};
}

nb::tuple bundle(Self self, const std::filesystem::path& folder, std::optional<Ref> site,
                 const nb::str& error, const nb::str& traceback,
                 const std::vector<std::pair<nb::str, nb::callable>>& attachments, bool weights,
                 bool redact) {
  BundleOptions options{.folder = folder, .weights = weights, .redact = redact};
  for (const auto& [name, make] : attachments)
    options.attachments.push_back(to_attachment(name, make));
  Failure failure{.error = from_str(error), .traceback = from_str(traceback)};
  if (site) failure.subject = site->subject;
  const Bundle written = write_bundle(*self, failure, options);
  return nb::make_tuple(written.folder, to_list(written.problems, to_str));
}

void bind_options(nb::module_& module) {
  const nb::class_<Ref> ref(module, "Ref");
  nb::class_<Query>(module, "Query")
      .def(nb::init<>())
      .def_rw("nodes", &Query::nodes)
      .def_rw("around", &Query::around)
      .def_rw("radius", &Query::radius)
      .def_rw("between", &Query::between)
      .def_rw("ops", &Query::ops)
      .def_rw("scopes", &Query::scopes);
  nb::class_<DrawOptions>(module, "DrawOptions")
      .def(nb::init<>())
      .def_rw("flat", &DrawOptions::flat)
      .def_rw("depth", &DrawOptions::depth)
      .def_rw("all_edges", &DrawOptions::all_edges)
      .def_rw("lazy_style", &DrawOptions::lazy_style)
      .def_rw("weights", &DrawOptions::weights)
      .def_rw("redact", &DrawOptions::redact)
      .def_rw("data", &DrawOptions::data)
      .def_rw("title", &DrawOptions::title);
  nb::enum_<DrawFormat>(module, "DrawFormat")
      .value("svg", DrawFormat::svg)
      .value("dot", DrawFormat::dot)
      .value("json", DrawFormat::json)
      .value("html", DrawFormat::html);
}

void bind_contents(nb::class_<Model>& bound) {
  bound.def_prop_ro("format", [](Self self) { return to_str(self->info().format); })
      .def_prop_ro("producer", [](Self self) { return to_str(self->info().producer); })
      .def_prop_ro("metadata", [](Self self) { return to_dict(self, self->info().metadata); })
      .def_prop_ro("main_graph", [](Self self) { return to_object(self, self->main_graph()); })

      .def_prop_ro("warnings",
                   [](Self self) {
                     return to_list(self->diagnostics(),
                                    [](const Diagnostic& entry) { return to_str(entry.message); });
                   })
      .def("with_graph",
           [](Self self, const nb::str& name) {
             return std::make_shared<Model>(Builder(*self).finish(from_str(name)));
           })
      .def("find_node",
           [](Self self, const nb::str& name) {
             return to_object(self, find_node(*self, from_str(name)));
           })
      .def("find_subject",
           [](Self self, const nb::str& name) { return Ref{find_subject(*self, from_str(name))}; })
      .def("ref_of", ref_of);
  bound.def_prop_ro("graphs", [](Self self) {
    const std::vector<bool> in_view = graphs_in_view(*self);
    nb::list graphs;
    for (const GraphId id : graph_ids(*self)) {
      if (in_view[row(id)]) graphs.append(to_object(self, id));
    }
    return graphs;
  });
}

void bind_reports(nb::class_<Model>& bound) {
  bound.def("summary", printer(summary))
      .def("listing", printer(listing))
      .def("lazy_listing", printer(lazy_listing))
      .def(
          "snapshot",
          [](Self self, const Query& query, bool weights, bool redact) {
            return to_str(without_lock([&] { return snapshot_of(*self, query, weights, redact); }));
          })
      .def("stats", printer(stats))
      .def("stats_json", printer(stats_json))
      .def("backend_text", [](Self self) { return backend_text(*self); })
      .def("inspect",
           [](Self self, const Query& query, bool layers, bool attrs, bool weights) {
             return escaped_lines(
                 polygraphy::report(*self, {Selection(*self, query), layers, attrs, weights}));
           })
      .def("unbounded_shapes",
           [](Self self) { return escaped_lines(polygraphy::unbounded_shapes_report(*self)); })
      .def("save",
           [](Self self, const std::filesystem::path& path, const Query& query, bool weights,
              bool redact) { write_file(path, snapshot_of(*self, query, weights, redact)); })
      .def("draw",
           [](Self self, DrawFormat format, const Query& query, const DrawOptions& options) {
             const std::string bytes = without_lock(
                 [&] { return draw(*self, format, draw_options(*self, query, options)); });
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("draw_to_file",
           [](Self self, const std::filesystem::path& path, const Query& query,
              const DrawOptions& options) {
             const nb::gil_scoped_release release;
             draw_to_file(*self, path, draw_options(*self, query, options));
           })
      .def("explain", [](Self self, Ref ref,
                         bool json) { return to_str(explain(*self, ref.subject, {json})); })
      .def("explain_line",
           [](Self self, const nb::str& place, bool json) {
             return to_str(explain_line(*self, from_str(place), {json}));
           })
      .def("explain_failure",
           [](Self self, bool json) { return to_str(explain_failure(*self, {json})); })
      .def("write_bundle", bundle, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg());
}

}  // namespace

void bind_model(nb::module_& module) {
  bind_options(module);
  nb::class_<Model> bound(module, "Model");
  bind_contents(bound);
  bind_reports(bound);
}

}  // namespace irlens::python
