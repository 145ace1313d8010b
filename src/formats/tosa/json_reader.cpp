#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/json_attribute.h"
#include "formats/support/scanner.h"
#include "formats/tosa/document.h"
#include "formats/tosa/reader.h"

namespace irlens::tosa {
namespace {

constexpr std::string_view kByteFields[] = {
    "min_val", "max_val", "min_fp", "max_fp", "pad_const", "pad_const_fp", "implementation_attrs"};
constexpr std::string_view kEnumFields[] = {"acc_type", "accum_dtype", "mode", "nan_mode",
                                            "rounding_mode"};

bool is_set(const Json& object, const char* key) {
  const Json* flag = member(object, key);
  return flag != nullptr && flag->IsTrue();
}

std::int64_t integer_or(const Json& object, const char* key, std::int64_t otherwise) {
  const Json* number = member(object, key);
  return number == nullptr ? otherwise : as_integer(*number, key);
}

// BLOCK_SIZE_32 and BLOCK_SHAPE_32 are 32.
std::int64_t block_size(std::string_view name) {
  return parse_number<std::int64_t>(name.substr(name.rfind('_') + 1)).value_or(0);
}

std::string bytes_in(std::span<const Json> numbers) {
  std::string bytes;
  bytes.reserve(numbers.size());
  for (const Json& number : numbers) {
    if (as_unsigned(number, "data") > UINT8_MAX) fail("\"data\" must hold bytes");
    bytes += static_cast<char>(number.GetUint());
  }
  return bytes;
}

std::vector<std::string_view> names_in(const Json& object, const char* key) {
  std::vector<std::string_view> names;
  for (const Json& name : array_member(object, key)) names.push_back(as_string(name, key));
  return names;
}

AttributeValue attribute_value(Builder& builder, std::string_view name, const Json& json) {
  if (json.IsArray() && std::ranges::count(kByteFields, name) != 0)
    return builder.copy(bytes_in(as_array(json, name)));
  if (json.IsString() && name == "block_size") return block_size(as_string(json, name));
  if (json.IsString() && std::ranges::count(kEnumFields, name) != 0)
    return Verbatim{builder.copy(as_string(json, name))};
  return json_attribute(builder, json);
}

Operator read_operator(Builder& builder, const Json& json) {
  Operator op{.op = builder.copy(as_string(required(json, "op"), "op")),
              .inputs = names_in(json, "inputs"),
              .outputs = names_in(json, "outputs")};
  for (const auto& field : object_member(json, "attribute")) {
    const std::string_view name = builder.copy(as_string(field.name, ""));
    op.attributes.push_back({name, attribute_value(builder, name, field.value)});
  }
  if (const Json* location = member(json, "location"))
    op.location = string_member(*location, "text");
  return op;
}

Declared read_value(Builder& builder, const Json& json, const Type& type) {
  const std::string data = bytes_in(array_member(json, "data"));
  Declared value{string_member(json, "name"),
                 type,
                 !data.empty(),
                 {.resident = builder.copy(without_padding(data, type))},
                 is_set(json, "variable")};
  const std::string_view scale = string_member(json, "scale_type");
  if (scale.empty() || scale == "UNKNOWN") return value;
  const std::int64_t size = block_size(string_member(json, "block_shape"));
  const Type row = scales_type(builder, type, builder.copy(scale), size);
  std::optional<TensorData> scales;
  if (const std::string bytes = bytes_in(array_member(json, "scale_data")); !bytes.empty())
    scales = TensorData{.resident = builder.copy(without_padding(bytes, row))};
  value.metadata = block_scaling(builder, row, size, scales);
  return value;
}

Block read_block(Builder& builder, std::string_view region, const Json& json) {
  Block block{.region = region,
              .name = string_member(json, "name"),
              .inputs = names_in(json, "inputs"),
              .outputs = names_in(json, "outputs")};
  for (const Json& op : array_member(json, "operators"))
    block.operators.push_back(read_operator(builder, op));
  for (const Json& tensor : array_member(json, "tensors")) {
    std::vector<std::int64_t> sizes;
    for (const Json& size : array_member(tensor, "shape"))
      sizes.push_back(as_integer(size, "shape"));
    const std::string_view element = builder.copy(string_member(tensor, "type"));
    Type type = tensor_type(builder, element_named(element), element, sizes);
    if (is_set(tensor, "is_unranked")) type = {Type::Kind::tensor, type.element, false, element};
    block.values.push_back(read_value(builder, tensor, type));
  }
  for (const Json& shape : array_member(json, "shapes")) {
    block.values.push_back(read_value(builder, shape,
                                      tensor_type(builder, ElementType::int64, "SHAPE",
                                                  std::array{integer_or(shape, "rank", 0)})));
  }
  return block;
}

Document read_document(Builder& builder, const Json& root) {
  const Json& version = required(root, "version");
  Document document{.version = {integer_or(version, "_major", -1), integer_or(version, "_minor", 0),
                                integer_or(version, "_patch", 0),
                                member(version, "_draft") == nullptr || is_set(version, "_draft")}};
  for (const Json& block : array_member(root, "blocks"))
    document.blocks.push_back(read_block(builder, "", block));
  for (const Json& region : array_member(root, "regions")) {
    for (const Json& block : array_member(region, "blocks"))
      document.blocks.push_back(read_block(builder, string_member(region, "name"), block));
  }
  return document;
}

}  // namespace

bool recognises_json(const Json& root) {
  const Json* version = member(root, "version");
  return version != nullptr && version->IsObject() &&
         (member(root, "regions") != nullptr || member(root, "blocks") != nullptr);
}

Builder read_json(const Json& root) {
  Builder builder;
  try {
    const Document document = read_document(builder, root);
    add_graphs(builder, document, Graph::Role::entry);
    builder.info() = {"tosa-json", builder.copy(document.version.text())};
  } catch (const Error& error) {
    fail("this TOSA JSON is damaged: {}; write it again", error.what());
  }
  return builder;
}

bool recognises_bare_keys(std::string_view text) {
  text = trimmed(text);
  return consume(text, "{") && trimmed(text).starts_with("version: {");
}

// flatc starts a line with each key.
Builder read_bare_keys(std::string_view text) {
  std::string quoted;
  for (std::string_view line : lines_of(text)) {
    line = trimmed(line);
    const std::string_view key = line.substr(0, line.find(": "));
    const bool is_key = key.size() < line.size() && !key.starts_with('"');
    append(quoted, is_key ? concat('"', key, '"', line.substr(key.size())) : std::string(line),
           '\n');
  }
  return read_json(JsonDocument(quoted).root());
}

}  // namespace irlens::tosa
