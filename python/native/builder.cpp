#include <nanobind/stl/tuple.h>

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "bindings.h"
#include "formats/executorch/compile_spec.h"
#include "formats/snapshot/schema.h"
#include "formats/support/graph_draft.h"
#include "formats/support/module_scopes.h"
#include "formats/support/python_trace.h"
#include "formats/tensorrt/layers.h"
#include "model/consistency.h"
#include "model/element_type.h"
#include "model/tensor_values.h"

// The builder that the adapters of live objects fill in. python/irlens/_native.pyi describes it.
namespace irlens::python {
namespace {

using namespace nb::literals;

struct VerbatimText {
  std::string text;
};

struct TensorRef {
  TensorId id;
};

template <class Enum>
Enum named(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail("there is no kind or role {}", name);
  return static_cast<Enum>(found - names.begin());
}

ValueId value_id(const std::optional<Ref>& ref) {
  return ref ? std::get<ValueId>(ref->subject) : ValueId::none;
}

Source::Reader reader_of(nb::callable read, std::uint64_t size) {
  return [read = std::move(read), size](std::uint64_t offset, std::uint64_t count) {
    const nb::gil_scoped_acquire lock;
    try {
      const nb::object owner = read();
      Py_buffer view;
      if (PyObject_GetBuffer(owner.ptr(), &view, PyBUF_SIMPLE) != 0) throw nb::python_error();
      const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
      if (std::cmp_not_equal(view.len, size)) fail("it has changed its size; load the model again");
      return std::string(static_cast<const char*>(view.buf) + offset, count);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      fail("its elements cannot be read: {}", error_text(error));
    }
  };
}

struct ModelDraft {
  ModelDraft() = default;
  explicit ModelDraft(const Model& finished) : builder(finished) {}

  std::string_view copy(nb::handle text) { return builder.copy(from_str(text)); }
  AttributeValue literal(nb::handle object, unsigned depth);
  Attributes entries(nb::handle dict, unsigned depth = 0);
  Type tensor_type(std::string_view element, const std::optional<nb::sequence>& shape,
                   std::string_view spelling);
  TensorRef tensor(const Type& type, const nb::object& read);

  Builder builder;
  PythonTraces traces{builder};
  NameScopes name_scopes{builder};
};

AttributeValue ModelDraft::literal(nb::handle object, unsigned depth) {
  if (depth >= kMaxNesting) fail("a value nests more than {} deep", kMaxNesting);
  if (object.is_none()) return {};
  if (nb::isinstance<nb::str>(object)) return copy(object);
  if (nb::isinstance<nb::bytes>(object)) {
    const auto bytes = nb::borrow<nb::bytes>(object);
    return executorch::compile_spec_value(builder, {bytes.c_str(), bytes.size()});
  }
  if (nb::isinstance<nb::bool_>(object)) return nb::cast<bool>(object);
  if (nb::isinstance<nb::int_>(object)) return nb::cast<std::int64_t>(object);
  if (nb::isinstance<nb::float_>(object)) return nb::cast<double>(object);
  if (nb::isinstance<nb::dict>(object)) return Map{entries(object, depth + 1)};
  if (nb::isinstance<VerbatimText>(object))
    return Verbatim{builder.copy(nb::cast<const VerbatimText&>(object).text)};
  if (nb::isinstance<Type>(object)) return builder.copy_one(nb::cast<const Type&>(object)).data();
  if (nb::isinstance<TensorRef>(object)) return nb::cast<TensorRef>(object).id;
  return list_of(builder, nb::cast<nb::list>(object),
                 [&](nb::handle item) { return literal(item, depth + 1); });
}

Attributes ModelDraft::entries(nb::handle dict, unsigned depth) {
  std::vector<Attribute> attributes;
  for (const auto [name, value] : nb::cast<nb::dict>(dict))
    attributes.push_back({copy(name), literal(value, depth)});
  return builder.copy(attributes);
}

Type ModelDraft::tensor_type(std::string_view element, const std::optional<nb::sequence>& shape,
                             std::string_view spelling) {
  const auto known = element_type_named(element);
  std::vector<Dim> dims;
  for (const nb::handle size : shape ? nb::list(*shape) : nb::list()) {
    dims.push_back(size.is_none()                  ? Dim()
                   : nb::isinstance<nb::str>(size) ? Dim::named(copy(size))
                                                   : Dim::of(nb::cast<std::int64_t>(size)));
  }
  return {Type::Kind::tensor, known.value_or(ElementType::unknown), shape.has_value(),
          builder.copy(known ? spelling : element), builder.copy(dims)};
}

TensorRef ModelDraft::tensor(const Type& type, const nb::object& read) {
  const auto absent = [&](std::string_view reason) {
    return TensorRef{builder.add(Tensor{.type = type}, TensorData::absent(builder.copy(reason)))};
  };
  if (nb::isinstance<MissingCause>(read))
    return {builder.add(Tensor{.type = type}, TensorData::absent(nb::cast<MissingCause>(read)))};
  if (nb::isinstance<nb::str>(read)) return absent(from_str(read));
  const auto size = type.byte_size();
  if (!size) return absent("its size or element type is not known");
  const Source::Reader reader = reader_of(nb::cast<nb::callable>(read), *size);
  TensorData data{.size = *size};
  if (*size > kSmallTensorBytes) {
    data.source = builder.add(std::make_shared<Source>(*size, reader));
  } else {
    try {
      data.resident = builder.copy(reader(0, *size));
    } catch (const Error& error) {
      return absent(error.what());
    }
  }
  return {builder.add(Tensor{.type = type}, data)};
}

struct GraphInDraft {
  Ref with_metadata(ValueId id, const nb::dict& metadata) {
    const Attributes entries = model.entries(metadata);
    model.builder[id].metadata = entries;
    return {id};
  }

  ModelDraft& model;
  GraphDraft draft;
};

GraphInDraft add_graph(ModelDraft& self, const nb::str& name, std::string_view role,
                       const std::optional<Ref>& parent, const nb::str& label) {
  const NodeId owner = parent ? std::get<NodeId>(parent->subject) : NodeId::none;
  GraphInDraft graph{self,
                     {self.builder, from_str(name),
                      named<Graph::Role>(snapshot_format::kGraphRoles, role), owner}};
  if (parent) self.builder.attach(from_str(label), graph.draft.id());
  return graph;
}

Ref add_node(GraphInDraft& self, const nb::str& op, const nb::str& name,
             const std::vector<std::pair<std::optional<Ref>, nb::str>>& inputs,
             const std::vector<std::optional<Ref>>& outputs, const nb::dict& attributes,
             const nb::dict& metadata, std::string_view kind, bool is_implied) {
  ModelDraft& model = self.model;
  std::vector<Operand> operands;
  operands.reserve(inputs.size());
  for (const auto& [value, role] : inputs) operands.push_back({value_id(value), model.copy(role)});
  std::vector<ValueId> results(outputs.size());
  std::ranges::transform(outputs, results.begin(), value_id);
  return {self.draft.add_node({.name = model.copy(name),
                               .op = model.copy(op),
                               .kind = named<Node::Kind>(snapshot_format::kNodeKinds, kind),
                               .attributes = model.entries(attributes),
                               .metadata = model.entries(metadata),
                               .is_implied = is_implied},
                              operands, results)};
}

void locate(ModelDraft& self, Ref node, const nb::str& stack_trace,
            const std::vector<std::pair<nb::str, nb::str>>& modules,
            const std::vector<std::tuple<nb::str, nb::str, nb::str>>& sources) {
  Node& row = self.builder[std::get<NodeId>(node.subject)];
  row.trace = self.traces.parse(from_str(stack_trace));
  if (!modules.empty()) row.scope = ScopeId::root;
  for (const auto& [path, class_name] : modules)
    row.scope = enter_module(self.builder, row.scope, from_str(path), from_str(class_name));
  std::vector<Origin> origins;
  origins.reserve(sources.size());
  for (const auto& [stage, name, op] : sources)
    origins.push_back({self.copy(stage), self.copy(name), self.copy(op)});
  row.origins = self.builder.copy(origins);
}

void locate_in_onnx(ModelDraft& self, Ref node, const nb::str& layer_metadata) {
  Node& row = self.builder[std::get<NodeId>(node.subject)];
  row.origins = self.builder.copy(tensorrt::onnx_origins(self.builder, from_str(layer_metadata)));
  row.scope = self.name_scopes.of(row.origins.empty() ? row.name : row.origins[0].name);
}

SharedModel finish(ModelDraft& self, const nb::str& format, const nb::str& producer,
                   const nb::dict& metadata) {
  ModelInfo& info = self.builder.info();
  info = {.format = self.copy(format), .producer = self.copy(producer), .metadata = info.metadata};
  for (const auto& [name, value] : self.entries(metadata))
    self.builder.extend(info.metadata, name, value);
  check_consistency(self.builder.model());
  return std::make_shared<Model>(std::move(self.builder).finish());
}

void bind_graph_draft(nb::module_& module) {
  using Self = GraphInDraft&;
  const auto type_or_none = "type"_a.none();
  nb::class_<GraphInDraft>(module, "GraphDraft")
      .def(
          "input",
          [](Self self, const nb::str& name, const std::optional<Type>& type,
             const nb::dict& metadata) {
            return self.with_metadata(self.draft.add_input(from_str(name), type.value_or(Type())),
                                      metadata);
          },
          "name"_a, type_or_none, "metadata"_a = nb::dict())
      .def(
          "weight",
          [](Self self, const nb::str& name, TensorRef tensor, const nb::dict& metadata) {
            const Type type = self.model.builder.model()[tensor.id].type;
            return self.with_metadata(self.draft.add_weight(from_str(name), type, tensor.id),
                                      metadata);
          },
          "name"_a, "tensor"_a, "metadata"_a = nb::dict())
      .def(
          "result",
          [](Self self, const nb::str& name, const std::optional<Type>& type,
             const nb::dict& metadata) {
            return self.with_metadata(self.draft.add_value(from_str(name), type.value_or(Type())),
                                      metadata);
          },
          "name"_a, type_or_none, "metadata"_a = nb::dict())
      .def("undefined",
           [](Self self, const nb::str& name) {
             return Ref{self.draft.add_value(from_str(name), {}, Value::Kind::undefined)};
           })
      .def(
          "literal",
          [](Self self, const nb::str& name, nb::handle literal) {
            return Ref{
                self.draft.add_implied_literal(from_str(name), self.model.literal(literal, 0))};
          },
          "name"_a, "literal"_a.none())
      .def("node", add_node, "op"_a, "name"_a, "inputs"_a, "outputs"_a, "attributes"_a,
           "metadata"_a, nb::kw_only(), "kind"_a = "operation", "is_implied"_a = false)
      .def("output", [](Self self, Ref value) { self.draft.add_output(value_id(value)); })
      .def("finish", [](Self self, const nb::dict& metadata) {
        const Attributes entries = self.model.entries(metadata);
        const GraphId id = self.draft.finish();
        self.model.builder[id].metadata = entries;
        return Ref{id};
      });
}

}  // namespace

void bind_builder(nb::module_& module) {
  using Self = ModelDraft&;
  const nb::class_<Type> type(module, "Type");
  const nb::class_<TensorRef> tensor(module, "TensorRef");
  nb::enum_<MissingCause>(module, "MissingCause")
      .value("NOT_IN_PROGRAM", MissingCause::not_in_program)
      .value("FAKE_TENSOR", MissingCause::fake_tensor);
  nb::class_<VerbatimText>(module, "Verbatim")
      .def("__init__", [](VerbatimText* self, const nb::str& text) {
        new (self) VerbatimText{from_str(text)};
      });
  bind_graph_draft(module);
  nb::class_<ModelDraft>(module, "Builder")
      .def(nb::init<>())
      .def(nb::init<const Model&>())
      .def("tensor_type", &ModelDraft::tensor_type, "element"_a, "shape"_a.none(),
           "spelling"_a = "")
      .def("opaque_type",
           [](Self self, const nb::str& name) {
             return Type{.kind = Type::Kind::opaque, .spelling = self.copy(name)};
           })
      .def("sequence_type",
           [](Self self, const std::vector<Type>& items) {
             return Type{.kind = Type::Kind::sequence, .children = self.builder.copy(items)};
           })
      .def("tensor", &ModelDraft::tensor)
      .def("graph", add_graph, "name"_a, "role"_a = "entry", "parent"_a = nb::none(),
           "label"_a = "", nb::keep_alive<0, 1>())
      .def("locate", locate)
      .def("locate_in_onnx", locate_in_onnx)
      .def("place",
           [](Self self, Ref node, const nb::str& backend, const nb::str& partition) {
             self.builder[std::get<NodeId>(node.subject)].placement =
                 self.builder.copy_one(Placement{self.copy(backend), self.copy(partition)}).data();
           })
      .def("hold", [](Self self, Ref value,
                      TensorRef elements) { self.builder[value_id(value)].tensor = elements.id; })
      .def("warn", [](Self self, const nb::str& message) { self.builder.warn(from_str(message)); })
      .def("finish", finish);
}

}  // namespace irlens::python
