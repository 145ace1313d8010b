#include "analysis/explain/explanation.h"
#include "base/overloaded.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "bindings.h"
#include "formats/snapshot/schema.h"
#include "irlens/error.h"
#include "model/element_type.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens::python {
namespace {

using GraphHandle = Handle<GraphId>;
using NodeHandle = Handle<NodeId>;
using ValueHandle = Handle<ValueId>;
using TensorHandle = Handle<TensorId>;

nb::object to_literal(const SharedModel& model, const AttributeValue& value) {
  return std::visit(
      Overloaded{
          [](std::monostate) -> nb::object { return nb::none(); },
          [](std::string_view text) -> nb::object { return to_str(text); },
          [](Verbatim verbatim) -> nb::object { return to_str(verbatim.text); },
          [](Reference reference) -> nb::object { return to_str(concat('@', reference.name)); },
          [](const Type* type) -> nb::object { return to_str(to_string(*type)); },
          [&](TensorId id) { return to_object(model, id); },
          [&](GraphId id) { return to_object(model, id); },
          [&](Map map) -> nb::object { return to_dict(model, map.entries); },
          [&](List list) -> nb::object {
            return to_list(list.items, [&](const auto& item) { return to_literal(model, item); });
          },
          [](auto number) { return nb::cast(number); },
      },
      static_cast<const AttributeValue::variant&>(value));
}

template <class... Fields>
nb::object record(const char* name, const Fields&... fields) {
  return nb::module_::import_("irlens._records").attr(name)(fields...);
}

nb::object to_frame(const Frame& frame) {
  return record("Frame", to_str(frame.file), frame.line, to_str(frame.function),
                to_str(frame.code));
}

nb::object to_shape(const Type& type) {
  if (!type.ranked) return nb::none();
  return nb::tuple(to_list(type.dims, [](const Dim& dim) -> nb::object {
    if (dim.kind == Dim::Kind::symbol) return to_str(dim.symbol);
    return dim.is_static() ? nb::cast(dim.size) : nb::none();
  }));
}

nb::list to_values(const SharedModel& model, std::span<const Port> ports) {
  return to_list(ports, [&](const Port& port) { return to_object(model, port.value); });
}

template <class Id>
nb::class_<Handle<Id>> bind_handle(nb::module_& module, const char* name) {
  using Self = Handle<Id>;
  nb::class_<Self> bound(module, name);
  bound.attr("__module__") = "irlens";
  return bound
      .def(
          "__eq__", [](const Self& a, const Self& b) { return a.model == b.model && a.id == b.id; },
          nb::is_operator())
      .def("__hash__", [](const Self& self) { return row(self.id); });
}

template <class Id>
nb::class_<Handle<Id>> bind_named(nb::module_& module, const char* name) {
  using Self = Handle<Id>;
  return bind_handle<Id>(module, name)
      .def_prop_ro("name", [](const Self& self) { return to_str(self.row().name); })
      .def_prop_ro("metadata",
                   [](const Self& self) { return to_dict(self.model, self.row().metadata); });
}

template <class Self>
nb::class_<Self> bind_type(nb::class_<Self> bound) {
  return bound.def_prop_ro("type", [](const Self& self) { return to_string(self.row().type); })
      .def_prop_ro("shape", [](const Self& self) { return to_shape(self.row().type); })
      .def_prop_ro("dtype", [](const Self& self) -> std::optional<std::string_view> {
        const ElementType element = self.row().type.element;
        return element == ElementType::unknown ? std::nullopt : std::optional(to_string(element));
      });
}

void bind_graph(nb::module_& module) {
  using Self = const GraphHandle&;
  bind_named<GraphId>(module, "Graph")
      .def_prop_ro("role",
                   [](Self self) { return snapshot_format::kGraphRoles[row(self.row().role)]; })
      .def_prop_ro("parent", [](Self self) { return to_object(self.model, self.row().parent); })
      .def_prop_ro("inputs", [](Self self) { return to_values(self.model, self.row().inputs); })
      .def_prop_ro("outputs", [](Self self) { return to_values(self.model, self.row().outputs); })
      .def_prop_ro("weights", [](Self self) { return to_objects(self.model, self.row().weights); })
      .def_prop_ro("nodes", [](Self self) { return to_objects(self.model, self.row().nodes); })
      .def("__repr__", [](Self self) {
        return concat("<Graph ", in_quotes(self.row().name), ": ",
                      counted(self.row().nodes.size(), "node"), '>');
      });
}

void bind_provenance(nb::class_<NodeHandle> bound) {
  using Self = const NodeHandle&;
  const auto placement = [](std::string_view Placement::* part) {
    return [part](Self self) -> nb::object {
      const Placement* found = placement_of(*self.model, self.row().graph, self.row().placement);
      if (found == nullptr || (found->*part).empty()) return nb::none();
      return to_str(found->*part);
    };
  };
  bound.def_prop_ro("backend", placement(&Placement::backend))
      .def_prop_ro("partition", placement(&Placement::partition))
      .def_prop_ro("module",
                   [](Self self) -> nb::object {
                     if (self.row().scope == ScopeId::none) return nb::none();
                     return to_str((*self.model)[self.row().scope].path);
                   })
      .def_prop_ro("stack",
                   [](Self self) {
                     const TraceId id = self.row().trace;
                     return to_list(id == TraceId::none ? Trace() : (*self.model)[id], to_frame);
                   })
      .def_prop_ro("source",
                   [](Self self) {
                     const Frame* frame = source_frame(*self.model, self.row());
                     return frame == nullptr ? nb::none() : to_frame(*frame);
                   })
      .def_prop_ro("origins", [](Self self) {
        return to_list(self.row().origins, [](const Origin& origin) {
          return record("Origin", to_str(origin.stage), to_str(origin.name), to_str(origin.op));
        });
      });
}

void bind_node(nb::module_& module) {
  using Self = const NodeHandle&;
  bind_provenance(
      bind_named<NodeId>(module, "Node")
          .def_prop_ro("op", [](Self self) { return to_str(self.row().op); })
          .def_prop_ro("domain", [](Self self) { return to_str(self.row().domain); })
          .def_prop_ro("kind",
                       [](Self self) { return snapshot_format::kNodeKinds[row(self.row().kind)]; })
          .def_prop_ro("is_implied", [](Self self) { return self.row().is_implied; })
          .def_prop_ro("address", [](Self self) { return node_address(*self.model, self.id); })
          .def_prop_ro("graph", [](Self self) { return to_object(self.model, self.row().graph); })
          .def_prop_ro("inputs",
                       [](Self self) {
                         return to_list(self.row().inputs, [&](const Operand& operand) {
                           return to_object(self.model, operand.value);
                         });
                       })
          .def_prop_ro("input_names",
                       [](Self self) {
                         return to_list(self.row().inputs, [](const Operand& operand) {
                           return to_str(operand.name);
                         });
                       })
          .def_prop_ro("outputs",
                       [](Self self) { return to_objects(self.model, self.row().outputs); })
          .def_prop_ro("captures",
                       [](Self self) { return to_objects(self.model, self.row().captures); })
          .def_prop_ro("users",
                       [](Self self) {
                         return to_objects(self.model, users_of(*self.model, self.row().outputs));
                       })
          .def_prop_ro("attributes",
                       [](Self self) { return to_dict(self.model, self.row().attributes); })
          .def_prop_ro("subgraphs",
                       [](Self self) {
                         nb::dict graphs;
                         for (const auto& [role, graph] : self.row().subgraphs)
                           graphs[to_str(role)] = to_object(self.model, graph);
                         return graphs;
                       })
          .def("__repr__",
               [](Self self) { return concat("<Node ", describe(*self.model, self.id), '>'); }));
}

void bind_value(nb::module_& module) {
  using Self = const ValueHandle&;
  bind_type(bind_named<ValueId>(module, "Value"))
      .def_prop_ro("kind", [](Self self) { return to_string(self.row().kind); })
      .def_prop_ro("graph", [](Self self) { return to_object(self.model, self.row().graph); })
      .def_prop_ro("producer", [](Self self) { return to_object(self.model, self.row().producer); })
      .def_prop_ro("users",
                   [](Self self) { return to_objects(self.model, self.model->users(self.id)); })
      .def("numpy",
           [](Self self) {
             const std::string name = in_quotes(self.row().name);
             if (self.row().tensor == TensorId::none)
               throw Error(name + " is no weight or constant, so it has no elements");
             try {
               return to_numpy(*self.model, self.row().tensor);
             } catch (const Error& error) {
               throw Error(concat(name, ": ", error.what()));
             }
           })
      .def("__repr__", [](Self self) {
        return concat("<Value ", in_quotes(self.row().name), ": ", to_string(self.row().type), '>');
      });
}

}  // namespace

nb::dict to_dict(const SharedModel& model, Attributes attributes) {
  nb::dict entries;
  for (const auto& [name, value] : attributes) entries[to_str(name)] = to_literal(model, value);
  return entries;
}

void bind_rows(nb::module_& module) {
  bind_graph(module);
  bind_node(module);
  bind_value(module);
  bind_type(bind_handle<TensorId>(module, "Tensor"))
      .def("numpy", [](const TensorHandle& self) { return to_numpy(*self.model, self.id); })
      .def("__repr__", [](const TensorHandle& self) {
        return concat("<Tensor ", to_string(self.row().type), '>');
      });
}

}  // namespace irlens::python
