#include "analysis/select/node_lookup.h"
#include "base/fail.h"
#include "bindings.h"
#include "irlens/bundle.h"
#include "model/dataflow.h"
#include "model/entry_graphs.h"

namespace irlens::python {
namespace {

using Self = const SharedModel&;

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

}  // namespace

void bind_model(nb::module_& module) {
  const nb::class_<Ref> ref(module, "Ref");
  nb::class_<Model> bound(module, "Model");
  bind_contents(bound);
  bound.def("write_bundle", bundle, nb::arg("folder"), nb::kw_only(), nb::arg("site").none(),
            nb::arg("error"), nb::arg("traceback"), nb::arg("attachments"), nb::arg("weights"),
            nb::arg("redact"));
}

}  // namespace irlens::python
