#include "formats/snapshot/writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/base64.h"
#include "base/json_writer.h"
#include "base/overloaded.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/snapshot/excerpt.h"
#include "formats/snapshot/schema.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/snapshot_revision.h"
#include "model/storage.h"

namespace irlens::snapshot_format {
namespace {

// Keys that have their default are left out.
class Writer {
 public:
  Writer(const Model& model, const Selection& selection, bool weights)
      : model_(model), has_weights_(weights), kept_(model, selection) {}
  std::string write() &&;

 private:
  void write_text(std::string_view text);
  void write_integer(std::int64_t number);
  template <class Real>
  void write_real(const char* tag, Real number);
  void write_type(const Type& type);
  void write_attribute_value(const AttributeValue& value);
  void write_pairs(Attributes attributes);

  void text_field(const char* key, std::string_view text);
  void type_field(const Type& type);
  void attributes_field(const char* key, Attributes attributes);
  template <class Items, class WriteFields>
  void objects_field(const char* key, const Items& items, WriteFields write_fields);
  template <class Id>
  void write_id(const Kept<Id>& kept, Id id);
  template <class Id>
  void id_field(const char* key, const Kept<Id>& kept, Id id) {
    if (kept.contains(id)) json_.field(key, kept.number(id));
  }
  template <class Enum>
  void enum_field(const char* key, std::span<const std::string_view> names, Enum value) {
    if (row(value) != 0) json_.field(key, names[row(value)]);
  }

  void write_graph(GraphId id);
  void write_node(const Node& node);
  void write_value(ValueId id);
  void write_tensor(TensorId id);
  void write_provenance();

  const Model& model_;
  bool has_weights_;
  Excerpt kept_;
  JsonWriter json_;
};

void Writer::write_text(std::string_view text) {
  if (is_utf8(text)) {
    json_.value(text);
  } else {
    json_.object([&] { json_.field("bytes", to_base64(text)); });
  }
}

// Many JSON tools hold every number in a double.
void Writer::write_integer(std::int64_t number) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53U;
  if (number >= -kExact && number <= kExact) {
    json_.value(number);
  } else {
    json_.object([&] { json_.field("int", concat(number)); });
  }
}

template <class Real>
void Writer::write_real(const char* tag, Real number) {
  char text[32];
  std::string_view digits(text, std::to_chars(text, std::end(text), number).ptr);
  const double read_back = parse_real(digits).value_or(0);
  json_.object([&] {
    json_.key(tag);
    if (!std::isfinite(number) || digits == "-0") {
      json_.value(digits);
    } else if (static_cast<Real>(read_back) == number) {
      json_.number(digits);
    } else {
      json_.value(static_cast<double>(number));
    }
  });
}

void Writer::write_type(const Type& type) {
  json_.object([&] {
    enum_field("kind", kTypeKinds, type.kind);
    if (type.element != ElementType::unknown) json_.field("element", to_string(type.element));
    text_field("spelling", type.spelling);
    if (type.ranked) {
      json_.key("shape").array(type.dims, [&](const Dim& dim) {
        if (dim.kind == Dim::Kind::number) write_integer(dim.size);
        if (dim.kind == Dim::Kind::symbol) write_text(dim.symbol);
        if (dim.kind == Dim::Kind::unknown) json_.null();
      });
    }
    if (!type.children.empty()) {
      json_.key("children").array(type.children, [&](const Type& child) { write_type(child); });
    }
  });
}

void Writer::write_attribute_value(const AttributeValue& value) {
  const auto tagged = [&](const char* tag, auto write) {
    json_.object([&] {
      json_.key(tag);
      write();
    });
  };
  std::visit(
      Overloaded{
          [&](std::monostate) { json_.null(); },
          [&](bool flag) { json_.value(flag); },
          [&](std::int64_t number) { write_integer(number); },
          [&](float number) { write_real("float32", number); },
          [&](double number) { write_real("float64", number); },
          [&](std::string_view text) { write_text(text); },
          [&](Verbatim verbatim) { tagged("verbatim", [&] { write_text(verbatim.text); }); },
          [&](Reference reference) { tagged("reference", [&] { write_text(reference.name); }); },
          [&](List list) {
            json_.array(list.items, [&](const auto& v) { write_attribute_value(v); });
          },
          [&](Map map) { tagged("map", [&] { write_pairs(map.entries); }); },
          [&](const Type* type) { tagged("type", [&] { write_type(*type); }); },
          [&](TensorId id) { tagged("tensor", [&] { write_id(kept_.tensors, id); }); },
          [&](GraphId id) { tagged("graph", [&] { write_id(kept_.graphs, id); }); },
      },
      static_cast<const AttributeValue::variant&>(value));
}

// Not an object: names may repeat, and their order must survive a tool that sorts keys.
void Writer::write_pairs(Attributes attributes) {
  json_.array(attributes, [&](const Attribute& attribute) {
    json_.array(std::array{AttributeValue(attribute.name), attribute.value},
                [&](const AttributeValue& half) { write_attribute_value(half); });
  });
}

void Writer::text_field(const char* key, std::string_view text) {
  if (text.empty()) return;
  json_.key(key);
  write_text(text);
}

void Writer::type_field(const Type& type) {
  if (!type.known()) return;
  json_.key("type");
  write_type(type);
}

void Writer::attributes_field(const char* key, Attributes attributes) {
  if (attributes.empty()) return;
  json_.key(key);
  write_pairs(attributes);
}

template <class Items, class WriteFields>
void Writer::objects_field(const char* key, const Items& items, WriteFields write_fields) {
  if (items.empty()) return;
  json_.key(key).array(items, [&](const auto& item) { json_.object([&] { write_fields(item); }); });
}

template <class Id>
void Writer::write_id(const Kept<Id>& kept, Id id) {
  if (kept.contains(id)) {
    json_.value(kept.number(id));
  } else {
    json_.null();
  }
}

void Writer::write_graph(GraphId id) {
  const Graph& graph = model_[id];
  const bool is_main = id == model_.main_graph();
  const auto write_port = [&](const Port& port) {
    id_field("value", kept_.values, port.value);
    type_field(port.type);
  };
  text_field("name", graph.name);
  enum_field("role", kGraphRoles, graph.role);
  id_field("parent", kept_.nodes, graph.parent);
  objects_field("inputs", is_main ? kept_.main_inputs : graph.inputs, write_port);
  objects_field("outputs", is_main ? kept_.main_outputs : graph.outputs, write_port);
  json_.key("weights").array(is_main ? kept_.main_weights : graph.weights,
                             [&](ValueId value) { write_id(kept_.values, value); });
  objects_field("declarations", graph.declarations, [&](const Declaration& declaration) {
    text_field("name", declaration.name);
    type_field(declaration.type);
  });
  attributes_field("attributes", graph.attributes);
  attributes_field("metadata", graph.metadata);
}

void Writer::write_node(const Node& node) {
  id_field("graph", kept_.graphs, node.graph);
  json_.field("index", node.index);
  text_field("name", node.name);
  text_field("op", node.op);
  text_field("domain", node.domain);
  enum_field("kind", kNodeKinds, node.kind);
  if (node.is_implied) json_.field("implied", true);
  json_.key("inputs").array(node.inputs,
                            [&](const Operand& o) { write_id(kept_.values, o.value); });
  if (std::ranges::any_of(node.inputs, [](const Operand& o) { return !o.name.empty(); })) {
    json_.key("input_names").array(node.inputs, [&](const Operand& o) { write_text(o.name); });
  }
  json_.key("outputs").array(node.outputs, [&](ValueId id) { write_id(kept_.values, id); });
  objects_field("subgraphs", node.subgraphs, [&](const Subgraph& subgraph) {
    text_field("name", subgraph.name);
    id_field("graph", kept_.graphs, subgraph.graph);
  });
  attributes_field("attributes", node.attributes);
  if (node.scope != ScopeId::none) json_.field("scope", row(node.scope));
  id_field("trace", kept_.traces, node.trace);
  objects_field("origins", node.origins, [&](const Origin& origin) {
    text_field("stage", origin.stage);
    text_field("name", origin.name);
    text_field("op", origin.op);
  });
  if (node.placement != nullptr) {
    json_.key("placement").object([&] {
      text_field("backend", node.placement->backend);
      text_field("partition", node.placement->partition);
    });
  }
  attributes_field("metadata", node.metadata);
}

void Writer::write_value(ValueId id) {
  const Value& value = model_[id];
  id_field("graph", kept_.graphs, value.graph);
  text_field("name", value.name);
  enum_field("kind", kValueKinds, kept_.kind_of(id));
  type_field(value.type);
  if (value.type_inferred) json_.field("type_inferred", true);
  if (const Type& stated = stated_type(model_, id); &stated != &value.type && stated.known()) {
    json_.key("stated_type");
    write_type(stated);
  }
  const auto& numbers = Storage::of(model_).control_numbers;
  if (const auto known = numbers.find(id); known != numbers.end())
    json_.field("control_number", known->second);
  id_field("tensor", kept_.tensors, value.tensor);
  attributes_field("metadata", value.metadata);
}

void Writer::write_tensor(TensorId id) {
  const Tensor& tensor = model_[id];
  const TensorData& data = Storage::data(model_, id);
  type_field(tensor.type);
  text_field("location", tensor.location);
  if (tensor.stored_size != 0) {
    json_.key("stored_size");
    write_integer(static_cast<std::int64_t>(tensor.stored_size));
  }
  id_field("sparse_values", kept_.tensors, tensor.sparse_values);
  id_field("sparse_indices", kept_.tensors, tensor.sparse_indices);
  if (!data.missing.empty()) {
    if (data.missing_cause != MissingCause::not_in_snapshot) text_field("missing", data.missing);
  } else if (has_weights_ || is_in_memory(model_, id)) {
    try {
      json_.field("data", to_base64(model_.read(id)));
    } catch (const Error& error) {
      text_field("missing", error.what());
    }
  }
}

void Writer::write_provenance() {
  json_.key("scopes").records(model_.scopes(), [&](const Scope& scope) {
    if (scope.parent != ScopeId::none) json_.field("parent", row(scope.parent));
    text_field("name", scope.name);
    text_field("class", scope.class_name);
  });
  json_.key("traces").records(kept_.traces.ids(), [&](TraceId id) {
    objects_field("frames", model_[id], [&](const Frame& frame) {
      text_field("file", frame.file);
      json_.field("line", frame.line);
      text_field("function", frame.function);
      text_field("code", frame.code);
    });
  });
}

std::string Writer::write() && {
  const ModelInfo& info = model_.info();
  json_.object([&] {
    json_.field(kVersionKey, kVersion);
    if (revision_of(model_) > 1) json_.field("revision", kSnapshotRevision);
    text_field("format", info.format);
    text_field("format_version", info.format_version);
    text_field("producer", info.producer);
    json_.field("file_size", info.file_size);
    std::vector<Attribute> metadata(info.metadata.begin(), info.metadata.end());
    std::erase_if(metadata, [](const Attribute& entry) {
      return entry.name == kRevisionKey && entry.value.as<std::int64_t>() != nullptr;
    });
    attributes_field("metadata", metadata);
    json_.key("graphs").records(kept_.graphs.ids(), [&](GraphId id) { write_graph(id); });
    json_.key("nodes").records(kept_.nodes.ids(), [&](NodeId id) { write_node(model_[id]); });
    json_.key("values").records(kept_.values.ids(), [&](ValueId id) { write_value(id); });
    json_.key("tensors").records(kept_.tensors.ids(), [&](TensorId id) { write_tensor(id); });
    write_provenance();
    json_.key("diagnostics").records(model_.diagnostics(), [&](const Diagnostic& diagnostic) {
      text_field("message", diagnostic.message);
      id_field("node", kept_.nodes, diagnostic.node);
      enum_field("kind", kDiagnosticKinds, diagnostic.kind);
    });
  });
  return json_.finish();
}

}  // namespace

std::string write(const Model& model, const Selection& selection, bool weights) {
  return Writer(model, selection, weights).write();
}

}  // namespace irlens::snapshot_format
