#include "formats/snapshot/reader.h"

#include "base/fail.h"
#include "formats/snapshot/field_reader.h"
#include "formats/snapshot/schema.h"
#include "model/consistency.h"
#include "model/snapshot_revision.h"

namespace irlens::snapshot_format {
namespace {

std::uint32_t small_number(const Json& object, const char* key) {
  const std::uint64_t number = as_unsigned(required(object, key), key);
  if (number > UINT32_MAX) fail("\"{}\" is too large", key);
  return static_cast<std::uint32_t>(number);
}

class Reader {
 public:
  explicit Reader(const Json& root) : root_(root), fields_(builder_, root) {}
  Builder read() &&;

 private:
  using RowReader = void (Reader::*)(const Json&);

  void read_table(const char* key, RowReader read_row);
  void read_graph(const Json& json);
  void read_node(const Json& json);
  void read_value(const Json& json);
  void read_tensor(const Json& json);
  void read_scope(const Json& json);
  void read_trace(const Json& json);
  void read_diagnostic(const Json& json);

  const Json& root_;
  Builder builder_;
  FieldReader fields_;
  std::size_t row_ = 0;
};

void Reader::read_table(const char* key, RowReader read_row) {
  const auto rows = as_array(required(root_, key), key);
  for (row_ = 0; row_ < rows.size(); ++row_) {
    try {
      if (!rows[row_].IsObject()) fail("it must be an object");
      (this->*read_row)(rows[row_]);
    } catch (const Error& error) {
      fail("{}[{}]: {}", key, row_, error.what());
    }
  }
}

void Reader::read_graph(const Json& json) {
  const auto read_port = [&](const Json& port) {
    return Port{fields_.id<ValueId>(required(port, "value"), "values"), fields_.type_field(port)};
  };
  builder_.add(Graph{
      .name = fields_.text_field(json, "name"),
      .role = FieldReader::enum_field<Graph::Role>(json, "role", kGraphRoles),
      .parent = fields_.optional_id<NodeId>(member(json, "parent"), "nodes"),
      .inputs = fields_.list(array_member(json, "inputs"), read_port),
      .outputs = fields_.list(array_member(json, "outputs"), read_port),
      .weights = fields_.list(array_member(json, "weights"),
                              [&](const Json& id) { return fields_.id<ValueId>(id, "values"); }),
      .declarations = fields_.list(array_member(json, "declarations"),
                                   [&](const Json& item) {
                                     return Declaration{fields_.text_field(item, "name"),
                                                        fields_.type_field(item)};
                                   }),
      .attributes = fields_.attributes_field(json, "attributes"),
      .metadata = fields_.attributes_field(json, "metadata"),
  });
}

void Reader::read_node(const Json& json) {
  const auto read_value_id = [&](const Json& id) {
    return fields_.optional_id<ValueId>(&id, "values");
  };
  const auto names = array_member(json, "input_names");
  std::size_t position = 0;
  Node node{
      .name = fields_.text_field(json, "name"),
      .op = fields_.text_field(json, "op"),
      .domain = fields_.text_field(json, "domain"),
      .kind = FieldReader::enum_field<Node::Kind>(json, "kind", kNodeKinds),
      .graph = fields_.id<GraphId>(required(json, "graph"), "graphs"),
      .index = small_number(json, "index"),
      .scope = fields_.optional_id<ScopeId>(member(json, "scope"), "scopes"),
      .trace = fields_.optional_id<TraceId>(member(json, "trace"), "traces"),
      .attributes = fields_.attributes_field(json, "attributes"),
      .metadata = fields_.attributes_field(json, "metadata"),
  };
  node.inputs = fields_.list(as_array(required(json, "inputs"), "inputs"), [&](const Json& id) {
    const bool is_named = position < names.size();
    return Operand{read_value_id(id),
                   is_named ? fields_.text(names[position++], "input_names") : ""};
  });
  node.outputs = fields_.list(as_array(required(json, "outputs"), "outputs"), read_value_id);
  node.subgraphs = fields_.list(array_member(json, "subgraphs"), [&](const Json& item) {
    return Subgraph{fields_.text_field(item, "name"),
                    fields_.id<GraphId>(required(item, "graph"), "graphs")};
  });
  node.origins = fields_.list(array_member(json, "origins"), [&](const Json& item) {
    return Origin{fields_.text_field(item, "stage"), fields_.text_field(item, "name"),
                  fields_.text_field(item, "op")};
  });
  if (const Json* placed = member(json, "placement")) {
    const Placement placement{fields_.text_field(*placed, "backend"),
                              fields_.text_field(*placed, "partition")};
    node.placement = builder_.copy_one(placement).data();
  }
  const Json* implied = member(json, "implied");
  node.is_implied = implied != nullptr && implied->IsTrue();
  builder_.add(node);
}

void Reader::read_value(const Json& json) {
  const Json* inferred = member(json, "type_inferred");
  const bool is_inferred = inferred != nullptr && inferred->IsTrue();
  const ValueId id = builder_.add(Value{
      .name = fields_.text_field(json, "name"),
      .type = fields_.type_field(json, is_inferred ? "stated_type" : "type"),
      .kind = FieldReader::enum_field<Value::Kind>(json, "kind", kValueKinds),
      .graph = fields_.id<GraphId>(required(json, "graph"), "graphs"),
      .tensor = fields_.optional_id<TensorId>(member(json, "tensor"), "tensors"),
      .metadata = fields_.attributes_field(json, "metadata"),
  });
  if (is_inferred) builder_.set_inferred_type(id, fields_.type_field(json));
  if (const Json* number = member(json, "control_number"))
    builder_.set_control_number(id, as_integer(*number, "a control number"));
}

void Reader::read_tensor(const Json& json) {
  const Json* size = member(json, "stored_size");
  const Tensor tensor{
      .type = fields_.type_field(json),
      .location = fields_.text_field(json, "location"),
      .stored_size = size == nullptr
                         ? 0
                         : static_cast<std::uint64_t>(FieldReader::integer(*size, "stored_size")),
      .sparse_values = fields_.optional_id<TensorId>(member(json, "sparse_values"), "tensors"),
      .sparse_indices = fields_.optional_id<TensorId>(member(json, "sparse_indices"), "tensors"),
  };
  TensorData data = TensorData::absent(fields_.text_field(json, "missing"));
  data.missing_cause = cause_with_message(data.missing);
  if (const Json* bytes = member(json, "data")) {
    data = {.resident = builder_.copy(decoded_base64(*bytes, "data"))};
  } else if (data.missing.empty()) {
    data = TensorData::absent(MissingCause::not_in_snapshot);
  }
  builder_.add(tensor, data);
}

void Reader::read_scope(const Json& json) {
  if (row_ == 0) {
    builder_[ScopeId::root].class_name = fields_.text_field(json, "class");
    return;
  }
  const auto parent = fields_.id<ScopeId>(required(json, "parent"), "scopes");
  if (row(parent) >= row_ || row(builder_.scope(parent, fields_.text_field(json, "name"),
                                                fields_.text_field(json, "class"))) != row_) {
    fail("a scope must follow its parent, and have a name of its own");
  }
}

void Reader::read_trace(const Json& json) {
  builder_.add(fields_.list(array_member(json, "frames"), [&](const Json& frame) {
    return Frame{fields_.text_field(frame, "file"), small_number(frame, "line"),
                 fields_.text_field(frame, "function"), fields_.text_field(frame, "code")};
  }));
}

void Reader::read_diagnostic(const Json& json) {
  builder_.warn(std::string(fields_.text_field(json, "message")),
                fields_.optional_id<NodeId>(member(json, "node"), "nodes"),
                FieldReader::enum_field<Diagnostic::Kind>(json, "kind", kDiagnosticKinds));
}

Builder Reader::read() && {
  builder_.info() = {
      .format = fields_.text(required(root_, "format"), "format"),
      .format_version = fields_.text_field(root_, "format_version"),
      .producer = fields_.text_field(root_, "producer"),
      .file_size = as_unsigned(required(root_, "file_size"), "file_size"),
      .metadata = fields_.attributes_field(root_, "metadata"),
  };
  if (member(root_, "revision") == nullptr)
    builder_.extend(builder_.info().metadata, kRevisionKey, std::int64_t{1});
  builder_.reserve(array_member(root_, "nodes").size(), array_member(root_, "values").size());
  read_table("graphs", &Reader::read_graph);
  read_table("nodes", &Reader::read_node);
  read_table("values", &Reader::read_value);
  read_table("tensors", &Reader::read_tensor);
  read_table("scopes", &Reader::read_scope);
  read_table("traces", &Reader::read_trace);
  read_table("diagnostics", &Reader::read_diagnostic);
  check_consistency(builder_.model());
  builder_.mark_as_restored();
  return std::move(builder_);
}

}  // namespace

bool recognises(const Json& root) { return member(root, kVersionKey) != nullptr; }

Builder read(const Json& root) {
  const Json& version = required(root, kVersionKey);
  if (version.IsUint64() && version.GetUint64() > kVersion) {
    fail("this snapshot has format version {}, and this irlens reads up to {}; upgrade irlens",
         version.GetUint64(), kVersion);
  }
  try {
    if (as_unsigned(version, kVersionKey) == 0) fail("there is no format version 0");
    return Reader(root).read();
  } catch (const Error& error) {
    fail("this snapshot is damaged: {}; write it again with `irlens show --json`", error.what());
  }
}

}  // namespace irlens::snapshot_format
