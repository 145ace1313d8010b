#include "formats/onnx/graph_reader.h"

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/node_reader.h"
#include "formats/onnx/protobuf.h"
#include "formats/onnx/types.h"
#include "formats/onnx/value_names.h"

namespace irlens::onnx {
namespace {

using Encoded = std::vector<std::string_view>;

// The fields of a GraphProto or FunctionProto, sorted by kind and still encoded.
struct Parts {
  Encoded nodes;
  Encoded initializers;
  Encoded sparse_initializers;
  Encoded inputs;
  Encoded outputs;
  Encoded value_infos;
  Encoded annotations;
  Encoded defaults;
};

struct ValueInfo {
  std::string_view name;
  Type type;
  std::vector<Attribute> metadata;
};

class GraphReader {
 public:
  GraphReader(Context& context, GraphId id, const GraphReader* outer)
      : context_(context),
        builder_(context.builder),
        id_(id),
        depth_(outer != nullptr ? outer->depth_ + 1 : 0),
        names_(builder_, id, outer != nullptr ? &outer->names_ : nullptr) {}

  void split_graph(std::string_view data);
  void split_function(std::string_view data);
  void read();

 private:
  template <class Read>
  void skip_if_corrupt(std::string_view what, Read read);
  template <class Read>
  void read_each(const Encoded& items, std::string_view what, Read read) {
    for (const std::string_view item : items) skip_if_corrupt(what, [&] { read(item); });
  }

  void add_text_metadata(std::string_view key, std::string_view text);
  void add_metadata_entry(std::string_view data);
  ValueInfo read_value_info(std::string_view data);
  ValueInfo read_port(std::string_view data);
  void add_metadata(ValueId id, Attributes more);
  void add_weight(const NamedTensor& tensor);
  void read_signature_inputs();
  void read_nodes();
  void read_declarations();
  void read_signature_outputs();
  void read_annotation(std::string_view data);
  AttributeValue read_child(NodeId parent, Graph::Role role, std::string_view data);

  Context& context_;
  Builder& builder_;
  GraphId id_;
  unsigned depth_;
  ValueNames names_;
  Parts parts_;
  bool is_function_ = false;
  std::vector<ValueId> weights_;
  std::vector<Attribute> parameters_;
  std::vector<Attribute> metadata_;
};

template <class Read>
void GraphReader::skip_if_corrupt(std::string_view what, Read read) {
  try {
    read();
  } catch (const Corrupt&) {
    builder_.warn_incomplete(concat("graph ", in_quotes(shortened(builder_[id_].name, 100)), ": ",
                                    what, " is corrupt and is left out"));
  }
}

void GraphReader::add_text_metadata(std::string_view key, std::string_view text) {
  metadata_.push_back({builder_.copy(key), builder_.copy(text)});
}

void GraphReader::add_metadata_entry(std::string_view data) {
  const auto [key, value] = string_entry(data);
  // "doc" stands for the doc string.
  add_text_metadata(key == "doc" ? "metadata_props.doc" : key, value);
}

void GraphReader::split_graph(std::string_view data) {
  skip_if_corrupt("the rest of it", [&] {
    for_each_text_field(data, [&](std::uint32_t field, std::string_view content) {
      if (field == GraphProto::kNode) parts_.nodes.push_back(content);
      if (field == GraphProto::kName) builder_[id_].name = builder_.copy(content);
      if (field == GraphProto::kInitializer) parts_.initializers.push_back(content);
      if (field == GraphProto::kDocString) add_text_metadata("doc", content);
      if (field == GraphProto::kInput) parts_.inputs.push_back(content);
      if (field == GraphProto::kOutput) parts_.outputs.push_back(content);
      if (field == GraphProto::kValueInfo) parts_.value_infos.push_back(content);
      if (field == GraphProto::kQuantizationAnnotation) parts_.annotations.push_back(content);
      if (field == GraphProto::kSparseInitializer) parts_.sparse_initializers.push_back(content);
      if (field == GraphProto::kMetadataProps) add_metadata_entry(content);
      context_.mapping.passed_over(content.size());
    });
  });
}

void GraphReader::split_function(std::string_view data) {
  is_function_ = true;
  std::vector<Attribute> opsets;
  skip_if_corrupt("the rest of it", [&] {
    for_each_text_field(data, [&](std::uint32_t field, std::string_view content) {
      if (field == FunctionProto::kInput) parts_.inputs.push_back(content);
      if (field == FunctionProto::kOutput) parts_.outputs.push_back(content);
      if (field == FunctionProto::kAttribute) parameters_.push_back({builder_.copy(content), {}});
      if (field == FunctionProto::kNode) parts_.nodes.push_back(content);
      if (field == FunctionProto::kDocString) add_text_metadata("doc", content);
      if (field == FunctionProto::kOpsetImport) opsets.push_back(read_opset(builder_, content));
      if (field == FunctionProto::kAttributeProto) parts_.defaults.push_back(content);
      if (field == FunctionProto::kValueInfo) parts_.value_infos.push_back(content);
      if (field == FunctionProto::kMetadataProps) add_metadata_entry(content);
    });
  });
  metadata_.push_back({"opsets", Map{builder_.copy(opsets)}});
}

ValueInfo GraphReader::read_value_info(std::string_view data) {
  ValueInfo info;
  for_each_text_field(data, [&](std::uint32_t field, std::string_view content) {
    if (field == ValueInfoProto::kName) info.name = content;
    if (field == ValueInfoProto::kType) info.type = context_.type_of(content);
    if (field == ValueInfoProto::kDocString)
      info.metadata.push_back({"doc", builder_.copy(content)});
    if (field == ValueInfoProto::kMetadataProps)
      info.metadata.push_back(read_entry(builder_, content));
  });
  return info;
}

// A function's inputs and outputs are bare names.
ValueInfo GraphReader::read_port(std::string_view data) {
  return is_function_ ? ValueInfo{.name = data} : read_value_info(data);
}

void GraphReader::add_metadata(ValueId id, Attributes more) {
  if (more.empty()) return;
  const Attributes present = builder_[id].metadata;
  std::vector<Attribute> all(present.begin(), present.end());
  all.insert(all.end(), more.begin(), more.end());
  builder_[id].metadata = builder_.copy(all);
}

void GraphReader::add_weight(const NamedTensor& tensor) {
  const ValueId id = names_.define(tensor.name, Value::Kind::weight);
  builder_[id].tensor = tensor.id;
  builder_[id].type = builder_.model()[tensor.id].type;
  builder_[id].metadata = tensor.metadata;
  weights_.push_back(id);
}

void GraphReader::read_signature_inputs() {
  std::vector<Port> ports;
  read_each(parts_.inputs, "an input", [&](std::string_view data) {
    const ValueInfo info = read_port(data);
    ValueId id = names_.find_local(info.name);
    if (id == ValueId::none || builder_[id].kind != Value::Kind::weight) {
      id = names_.define(info.name, Value::Kind::input);
      builder_[id].type = info.type;
    }
    add_metadata(id, info.metadata);
    ports.push_back({id, info.type});
  });
  builder_[id_].inputs = builder_.copy(ports);
}

AttributeValue GraphReader::read_child(NodeId parent, Graph::Role role, std::string_view data) {
  if (depth_ + 1 >= kMaxNesting) {
    builder_.warn_incomplete(
        concat("graphs nest more than ", kMaxNesting, " deep; the rest is left out"));
    return {};
  }
  const GraphId child = builder_.add(Graph{.role = role, .parent = parent});
  // A graph that is a function parameter's default belongs to no node, and sees no outer names.
  GraphReader reader(context_, child, parent == NodeId::none ? nullptr : this);
  reader.depth_ = depth_ + 1;
  reader.split_graph(data);
  reader.read();
  return child;
}

void GraphReader::read_nodes() {
  NodeReader reader(context_, names_);
  // In a large graph the table of names does not fit the CPU's cache, and cache misses would take a
  // third of the time. So the names of a later node are prefetched.
  const auto look_ahead = [&](std::size_t index, NodeReader::Names which) {
    constexpr std::size_t kCachedNodes = 200'000;
    constexpr std::size_t kDistance = 8;
    if (parts_.nodes.size() > kCachedNodes && index + kDistance < parts_.nodes.size())
      reader.prefetch(parts_.nodes[index + kDistance], which);
  };
  std::vector<std::span<const ValueId>> outputs;
  outputs.reserve(parts_.nodes.size());
  for (const std::string_view data : parts_.nodes) {
    look_ahead(outputs.size(), NodeReader::Names::outputs);
    outputs.push_back(reader.declare_outputs(data));
  }

  const ChildReader child_reader = [this](NodeId parent, Graph::Role role, std::string_view data) {
    return read_child(parent, role, data);
  };
  for (std::uint32_t index = 0; index < parts_.nodes.size(); ++index) {
    look_ahead(index, NodeReader::Names::inputs);
    const NodeId id = builder_.add(Node{.graph = id_, .index = index, .outputs = outputs[index]});
    reader.read(id, parts_.nodes[index], child_reader);
  }
}

void GraphReader::read_declarations() {
  std::vector<Declaration> declarations;
  read_each(parts_.value_infos, "a value_info entry", [&](std::string_view data) {
    const ValueInfo info = read_value_info(data);
    const ValueId id = names_.find_local(info.name);
    if (id == ValueId::none || builder_[id].kind == Value::Kind::undefined ||
        builder_[id].type.kind == Type::Kind::sparse) {
      declarations.push_back({builder_.copy(info.name), info.type});
    }
    if (id == ValueId::none) return;
    Value& value = builder_[id];
    if (value.kind == Value::Kind::result || !value.type.known()) value.type = info.type;
    add_metadata(id, info.metadata);
  });
  builder_[id_].declarations = builder_.copy(declarations);
}

void GraphReader::read_signature_outputs() {
  std::vector<Port> ports;
  read_each(parts_.outputs, "an output", [&](std::string_view data) {
    const ValueInfo info = read_port(data);
    const ValueId id = names_.resolve(info.name);
    Value& value = builder_[id];
    const bool is_more_specific = !value.type.known() || (!value.type.ranked && info.type.ranked);
    if (value.graph == id_ && is_more_specific) value.type = info.type;
    add_metadata(id, info.metadata);
    ports.push_back({id, info.type});
  });
  builder_[id_].outputs = builder_.copy(ports);
}

// A TensorAnnotation names the tensors that hold a value's scale and zero point.
void GraphReader::read_annotation(std::string_view data) {
  const ValueId id = names_.find_local(text_field(data, TensorAnnotation::kTensorName));
  if (id == ValueId::none) return;
  std::vector<Attribute> entries;
  for (Message message(data);
       message.next_key(bytes(TensorAnnotation::kQuantParameterTensorNames));) {
    entries.push_back(read_entry(builder_, message.get_text()));
  }
  add_metadata(id, builder_.copy_one(Attribute{"quantization", Map{builder_.copy(entries)}}));
}

void GraphReader::read() {
  const std::size_t values = parts_.nodes.size() + parts_.nodes.size() / 8 +
                             parts_.initializers.size() + parts_.inputs.size();
  builder_.reserve(parts_.nodes.size(), values);
  names_.reserve(values);

  read_each(parts_.defaults, "a parameter", [&](std::string_view data) {
    parameters_.push_back(
        read_attribute(context_, data, NodeId::none, [&](std::string_view, std::string_view graph) {
          return read_child(NodeId::none, Graph::Role::function, graph);
        }));
  });
  read_each(parts_.initializers, "an initializer",
            [&](std::string_view data) { add_weight(context_.tensors.read(data)); });
  read_each(parts_.sparse_initializers, "a sparse initializer",
            [&](std::string_view data) { add_weight(context_.tensors.read_sparse(data)); });
  read_signature_inputs();
  read_nodes();
  read_declarations();
  read_signature_outputs();
  read_each(parts_.annotations, "a quantization annotation",
            [&](std::string_view data) { read_annotation(data); });

  Graph& graph = builder_[id_];
  graph.weights = builder_.copy(weights_);
  graph.attributes = builder_.copy(parameters_);
  graph.metadata = builder_.copy(metadata_);
}

}  // namespace

void read_graph(Context& context, GraphId id, const std::vector<std::string_view>& parts) {
  GraphReader reader(context, id, nullptr);
  for (const std::string_view part : parts) reader.split_graph(part);
  reader.read();
}

void read_function(Context& context, GraphId id, std::string_view data) {
  GraphReader reader(context, id, nullptr);
  reader.split_function(data);
  reader.read();
}

Attribute read_opset(Builder& builder, std::string_view data) {
  std::int64_t version = 0;
  for (Message message(data); message.next_key(varint(OperatorSetIdProto::kVersion));) {
    version = message.get_int64();
  }
  return {builder.copy(text_field(data, OperatorSetIdProto::kDomain)), version};
}

}  // namespace irlens::onnx
