#include "formats/onnx/reader.h"

#include <optional>
#include <vector>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/onnx/context.h"
#include "formats/onnx/graph_reader.h"
#include "formats/onnx/protobuf.h"
#include "model/dataflow.h"

namespace irlens::onnx {
namespace {

// The fields of a ModelProto, up to any damage in the file.
struct ModelFields {
  std::optional<std::int64_t> ir_version;
  std::optional<std::int64_t> model_version;
  std::string_view producer;
  std::string_view producer_version;
  std::string_view domain;
  std::string_view doc;
  std::vector<std::string_view> graph_parts;
  std::vector<std::string_view> opsets;
  std::vector<std::string_view> properties;
  std::vector<std::string_view> functions;
  bool has_training_info = false;
  bool has_device_configuration = false;
  bool has_unknown_field = false;  // The graph is preceded by a field that no ModelProto has.

  std::optional<std::size_t> damage;  // The offset of the first field that cannot be read.
  std::uint32_t damaged_key = 0;
  bool cut_off = false;
};

void read_field(Message& message, ModelFields& fields) {
  switch (message.key()) {
    case varint(ModelProto::kIrVersion):
      fields.ir_version = message.get_int64();
      break;
    case bytes(ModelProto::kProducerName):
      fields.producer = message.get_text();
      break;
    case bytes(ModelProto::kProducerVersion):
      fields.producer_version = message.get_text();
      break;
    case bytes(ModelProto::kDomain):
      fields.domain = message.get_text();
      break;
    case varint(ModelProto::kModelVersion):
      fields.model_version = message.get_int64();
      break;
    case bytes(ModelProto::kDocString):
      fields.doc = message.get_text();
      break;
    case bytes(ModelProto::kGraph):
      fields.graph_parts.push_back(message.get_text());
      break;
    case bytes(ModelProto::kOpsetImport):
      fields.opsets.push_back(message.get_text());
      break;
    case bytes(ModelProto::kMetadataProps):
      fields.properties.push_back(message.get_text());
      break;
    case bytes(ModelProto::kFunctions):
      fields.functions.push_back(message.get_text());
      break;
    default:
      fields.has_training_info |= message.key() == bytes(ModelProto::kTrainingInfo);
      fields.has_device_configuration |= message.key() == bytes(ModelProto::kConfiguration);
      fields.has_unknown_field |=
          fields.graph_parts.empty() && message.tag() <= ModelProto::kMetadataProps;
      message.skip();
  }
}

ModelFields read_model_fields(std::string_view data) {
  ModelFields fields;
  std::size_t offset = 0;
  try {
    for (Message message(data); message.next(); offset = data.size() - message.rest().size()) {
      fields.damaged_key = message.key();
      read_field(message, fields);
      fields.damaged_key = 0;
    }
  } catch (const Corrupt& damage) {
    fields.damage = offset;
    fields.cut_off = damage.is_cut_off;
  }
  return fields;
}

ModelInfo read_info(Context& context, const ModelFields& fields, std::uint64_t file_size) {
  Builder& builder = context.builder;
  std::vector<Attribute> opsets;
  std::vector<Attribute> properties;
  try {
    for (const std::string_view data : fields.opsets) opsets.push_back(read_opset(builder, data));
    for (const std::string_view data : fields.properties) {
      properties.push_back(read_entry(builder, data));
    }
  } catch (const Corrupt&) {
    builder.warn("some of the model's opsets or metadata are corrupt and are left out");
  }

  std::vector<std::string> versions;
  if (fields.ir_version) versions.push_back(concat("IR ", *fields.ir_version));
  for (const Attribute& opset : opsets) {
    const auto version = std::get<std::int64_t>(opset.value);
    const bool is_standard = normal_domain(opset.name).empty();
    if (is_standard) context.opset = version;
    versions.push_back(concat(is_standard ? "opset" : opset.name, ' ', version));
  }
  constexpr std::int64_t kFirstIrVersionWithOpsets = 3;
  // Protobuf has no end mark, and the opsets are written after the graph.
  if (opsets.empty() && fields.ir_version >= kFirstIrVersionWithOpsets && !fields.damage) {
    builder.warn_incomplete("the model imports no opset; the file may be cut off");
  }

  std::vector<Attribute> metadata{{"opsets", Map{builder.copy(opsets)}}};
  if (!fields.domain.empty()) metadata.push_back({"domain", builder.copy(fields.domain)});
  if (fields.model_version) metadata.push_back({"model_version", *fields.model_version});
  if (!fields.doc.empty()) metadata.push_back({"doc", builder.copy(fields.doc)});
  if (!properties.empty()) metadata.push_back({"properties", Map{builder.copy(properties)}});
  return {"onnx", builder.copy(join(versions, ", ")),
          builder.copy(trimmed(concat(fields.producer, ' ', fields.producer_version))), file_size,
          builder.copy(metadata)};
}

// Functions may call each other, so all get their ids before any is read.
std::vector<std::pair<GraphId, std::string_view>> declare_functions(Context& context,
                                                                    const ModelFields& fields) {
  std::vector<std::pair<GraphId, std::string_view>> declared;
  for (const std::string_view data : fields.functions) {
    try {
      const FunctionKey key{normal_domain(text_field(data, FunctionProto::kDomain)),
                            text_field(data, FunctionProto::kName),
                            text_field(data, FunctionProto::kOverload)};
      const auto& [domain, name, overload] = key;
      const std::string label =
          concat(domain, domain.empty() ? "" : "::", name, overload.empty() ? "" : ":", overload);
      const GraphId id = context.builder.add(
          Graph{.name = context.builder.copy(label), .role = Graph::Role::function});
      if (!context.functions.insert_or_assign(key, id).second) {
        context.builder.warn(concat("function ", in_quotes(shortened(label, 100)),
                                    " is defined more than once; calls take the last"));
      }
      declared.emplace_back(id, data);
    } catch (const Corrupt&) {
      context.builder.warn_incomplete("a function is corrupt and is left out");
    }
  }
  return declared;
}

void report_omissions(Builder& builder, const ModelFields& fields, std::uint64_t file_size) {
  if (fields.damage) {
    builder.warn_incomplete(
        concat("the file is ", fields.cut_off ? "cut off" : "corrupt", " after its graph; ",
               counted(file_size - *fields.damage, "byte"),
               " at its end cannot be read, so opsets or functions may be missing"));
  }
  if (fields.has_training_info) builder.note("the model's training_info is not shown");
  if (fields.has_device_configuration) {
    builder.note("the model's multi-device configuration is not shown");
  }
}

void type_constants(Builder& builder) {
  for (const ValueId id : value_ids(builder.model())) {
    Value& value = builder[id];
    if (value.tensor == TensorId::none || value.type.known()) continue;
    value.type = builder.model()[value.tensor].type;
    value.type_inferred = true;
  }
}

}  // namespace

bool recognises(std::string_view bytes) {
  constexpr std::int64_t kImplausibleVersion = 1000;
  const ModelFields fields = read_model_fields(bytes);
  if (fields.has_unknown_field || fields.ir_version >= kImplausibleVersion) return false;
  if (!fields.graph_parts.empty()) return fields.ir_version || !fields.damage;
  return fields.ir_version && (fields.cut_off || !fields.damage);
}

Builder read(const Input& input) {
  const std::uint64_t file_size = input.bytes().size();
  const ModelFields fields = read_model_fields(input.bytes());
  if (fields.graph_parts.empty() && fields.damaged_key == bytes(ModelProto::kGraph)) {
    fail(
        "this ONNX model is truncated: the file is cut off inside its graph, after {}; download "
        "or copy it again",
        counted(file_size, "byte"));
  }
  if (fields.graph_parts.empty()) {
    fail(
        "this starts like an ONNX model but has no graph, so it is truncated or another kind of "
        "protobuf file; export or download the model again");
  }

  Context context(input);
  Builder& builder = context.builder;
  report_omissions(builder, fields, file_size);
  builder.info() = read_info(context, fields, file_size);
  const GraphId main = builder.add(Graph{});
  const auto functions = declare_functions(context, fields);
  read_graph(context, main, fields.graph_parts);
  for (const auto& [id, data] : functions) read_function(context, id, data);
  type_constants(builder);
  context.tensors.report();
  return std::move(builder);
}

bool has_original_file(const Model& model) {
  return model.info().format == "onnx" && Storage::original(model) != nullptr;
}

}  // namespace irlens::onnx
