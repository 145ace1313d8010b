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

// The fields of a ModelProto, as far as the file is sound.
struct Outline {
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
  bool has_foreign_field = false;  // Before the graph, one that a ModelProto cannot have.

  std::optional<std::size_t> damage;  // The offset of the first field that cannot be read.
  std::uint32_t damaged_key = 0;
  bool cut_off = false;
};

void read_field(Message& message, Outline& outline) {
  switch (message.key()) {
    case varint(1):
      outline.ir_version = message.get_int64();
      break;
    case bytes(2):
      outline.producer = message.get_text();
      break;
    case bytes(3):
      outline.producer_version = message.get_text();
      break;
    case bytes(4):
      outline.domain = message.get_text();
      break;
    case varint(5):
      outline.model_version = message.get_int64();
      break;
    case bytes(6):
      outline.doc = message.get_text();
      break;
    case bytes(7):
      outline.graph_parts.push_back(message.get_text());
      break;
    case bytes(8):
      outline.opsets.push_back(message.get_text());
      break;
    case bytes(14):
      outline.properties.push_back(message.get_text());
      break;
    case bytes(25):
      outline.functions.push_back(message.get_text());
      break;
    default:
      outline.has_training_info |= message.key() == bytes(20);
      outline.has_device_configuration |= message.key() == bytes(26);
      outline.has_foreign_field |= outline.graph_parts.empty() && message.tag() <= 14;
      message.skip();
  }
}

Outline read_outline(std::string_view data) {
  Outline outline;
  std::size_t offset = 0;
  try {
    for (Message message(data); message.next(); offset = data.size() - message.length()) {
      outline.damaged_key = message.key();
      read_field(message, outline);
      outline.damaged_key = 0;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    outline.damage = offset;
    outline.cut_off = true;
  } catch (const protozero::exception&) {
    outline.damage = offset;
  }
  return outline;
}

ModelInfo read_info(Context& context, const Outline& outline, std::uint64_t file_size) {
  Builder& builder = context.builder;
  std::vector<Attribute> opsets;
  std::vector<Attribute> properties;
  try {
    for (const std::string_view data : outline.opsets) opsets.push_back(read_opset(builder, data));
    for (const std::string_view data : outline.properties) {
      properties.push_back(read_entry(builder, data));
    }
  } catch (const protozero::exception&) {
    builder.warn("some of the model's opsets or metadata are corrupt and are left out");
  }

  std::vector<std::string> versions;
  if (outline.ir_version) versions.push_back(concat("IR ", *outline.ir_version));
  for (const Attribute& opset : opsets) {
    const auto version = std::get<std::int64_t>(opset.value);
    const bool is_standard = normal_domain(opset.name).empty();
    if (is_standard) context.opset = version;
    versions.push_back(concat(is_standard ? "opset" : opset.name, ' ', version));
  }
  // Protobuf has no end mark, and the opsets are written after the graph.
  if (opsets.empty() && outline.ir_version >= 3 && !outline.damage) {
    builder.warn_incomplete("the model imports no opset; the file may be cut off");
  }

  std::vector<Attribute> metadata{{"opsets", Map{builder.copy(opsets)}}};
  if (!outline.domain.empty()) metadata.push_back({"domain", builder.copy(outline.domain)});
  if (outline.model_version) metadata.push_back({"model_version", *outline.model_version});
  if (!outline.doc.empty()) metadata.push_back({"doc", builder.copy(outline.doc)});
  if (!properties.empty()) metadata.push_back({"properties", Map{builder.copy(properties)}});
  return {"onnx", builder.copy(join(versions, ", ")),
          builder.copy(trimmed(concat(outline.producer, ' ', outline.producer_version))), file_size,
          builder.copy(metadata)};
}

// Functions may call each other, so all get their ids before any is read.
std::vector<std::pair<GraphId, std::string_view>> declare_functions(Context& context,
                                                                    const Outline& outline) {
  std::vector<std::pair<GraphId, std::string_view>> declared;
  for (const std::string_view data : outline.functions) {
    try {
      const FunctionKey key{normal_domain(text_field(data, 10)), text_field(data, 1),
                            text_field(data, 13)};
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
    } catch (const protozero::exception&) {
      context.builder.warn_incomplete("a function is corrupt and is left out");
    }
  }
  return declared;
}

void report_omissions(Builder& builder, const Outline& outline, std::uint64_t file_size) {
  if (outline.damage) {
    builder.warn_incomplete(
        concat("the file is ", outline.cut_off ? "cut off" : "corrupt", " after its graph; ",
               counted(file_size - *outline.damage, "byte"),
               " at its end cannot be read, so opsets or functions may be missing"));
  }
  if (outline.has_training_info) builder.note("the model's training_info is not shown");
  if (outline.has_device_configuration) {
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
  const Outline outline = read_outline(bytes);
  if (outline.has_foreign_field || outline.ir_version >= kImplausibleVersion) return false;
  if (!outline.graph_parts.empty()) return outline.ir_version || !outline.damage;
  return outline.ir_version && (outline.cut_off || !outline.damage);
}

Builder read(const Input& input) {
  const std::uint64_t file_size = input.bytes().size();
  const Outline outline = read_outline(input.bytes());
  if (outline.graph_parts.empty() && outline.damaged_key == bytes(7)) {
    fail(
        "this ONNX model is truncated: the file is cut off inside its graph, after {}; download "
        "or copy it again",
        counted(file_size, "byte"));
  }
  if (outline.graph_parts.empty()) {
    fail(
        "this starts like an ONNX model but has no graph, so it is truncated or another kind of "
        "protobuf file; export or download the model again");
  }

  Context context(input);
  Builder& builder = context.builder;
  report_omissions(builder, outline, file_size);
  builder.info() = read_info(context, outline, file_size);
  const GraphId main = builder.add(Graph{});
  const auto functions = declare_functions(context, outline);
  read_graph(context, main, outline.graph_parts);
  for (const auto& [id, data] : functions) read_function(context, id, data);
  type_constants(builder);
  context.tensors.report();
  return std::move(builder);
}

}  // namespace irlens::onnx
