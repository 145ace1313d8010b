#include "formats/snapshot/field_reader.h"

#include <charconv>

#include "base/base64.h"
#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/snapshot/schema.h"
#include "formats/support/scanner.h"
#include "model/element_type.h"

namespace irlens::snapshot_format {
namespace {

void check_depth(unsigned depth) {
  if (depth > kMaxNesting) fail("it nests more than {} deep", kMaxNesting);
}

double real(const Json& json) {
  if (json.IsNumber()) return json.GetDouble();
  const std::string_view text = as_string(json, "float");
  const auto number = parse_real(text);
  if (!number) fail("\"{}\" is not a number", text);
  return *number;
}

}  // namespace

std::string decoded_base64(const Json& json, const char* what) {
  auto bytes = from_base64(as_string(json, what));
  if (!bytes) fail("\"{}\" is not Base64", what);
  return std::move(*bytes);
}

std::string_view FieldReader::text(const Json& json, const char* what) {
  if (const Json* bytes = member(json, "bytes")) return builder_.copy(decoded_base64(*bytes, what));
  return builder_.copy(as_string(json, what));
}

std::string_view FieldReader::text_field(const Json& object, const char* key) {
  const Json* json = member(object, key);
  return json == nullptr ? std::string_view() : text(*json, key);
}

std::int64_t FieldReader::integer(const Json& json, const char* what) {
  if (json.IsInt64()) return json.GetInt64();
  const Json* digits = member(json, "int");
  const auto number =
      digits == nullptr ? std::nullopt : parse_number<std::int64_t>(as_string(*digits, what));
  if (!number) fail("\"{}\" must be an integer", what);
  return *number;
}

Type FieldReader::type(const Json& json, unsigned depth) {
  check_depth(depth);
  if (!json.IsObject()) fail("a type must be an object");
  Type type{.kind = enum_field<Type::Kind>(json, "kind", kTypeKinds),
            .ranked = member(json, "shape") != nullptr,
            .spelling = text_field(json, "spelling")};
  if (const Json* name = member(json, "element")) {
    const auto element = element_type_named(as_string(*name, "element"));
    if (!element) fail("\"{}\" is not a known element type", as_string(*name, "element"));
    type.element = *element;
  }
  type.dims = list(array_member(json, "shape"), [&](const Json& dim) {
    if (dim.IsNull()) return Dim{};
    if (dim.IsString() || member(dim, "bytes") != nullptr) return Dim::named(text(dim, "shape"));
    return Dim::of(integer(dim, "shape"));
  });
  type.children = list(array_member(json, "children"),
                       [&](const Json& child) { return this->type(child, depth + 1); });
  return type;
}

Type FieldReader::type_field(const Json& object, const char* key) {
  const Json* json = member(object, key);
  return json == nullptr ? Type{} : type(*json, 0);
}

AttributeValue FieldReader::tagged_value(const Json& json, unsigned depth) {
  if (json.MemberCount() != 1) fail("an attribute's value must have exactly one key");
  const std::string_view tag = as_string(json.MemberBegin()->name, "tag");
  const Json& content = json.MemberBegin()->value;
  if (tag == "int") return integer(json, "int");
  if (tag == "bytes") return text(json, "bytes");
  if (tag == "float32") return static_cast<float>(real(content));
  if (tag == "float64") return real(content);
  if (tag == "verbatim") return Verbatim{text(content, "verbatim")};
  if (tag == "reference") return Reference{text(content, "reference")};
  if (tag == "map") return Map{pairs(as_array(content, "map"), depth + 1)};
  if (tag == "type") return builder_.copy_one(type(content, 0)).data();
  if (tag == "tensor") return id<TensorId>(content, "tensors");
  if (tag == "graph") return id<GraphId>(content, "graphs");
  fail("\"{}\" is not a known kind of attribute", tag);
}

AttributeValue FieldReader::value(const Json& json, unsigned depth) {
  check_depth(depth);
  if (json.IsNull()) return {};
  if (json.IsBool()) return json.GetBool();
  if (json.IsString()) return text(json, "attribute");
  if (json.IsObject()) return tagged_value(json, depth);
  if (json.IsNumber()) return integer(json, "attribute");
  return List{
      list(as_array(json, "list"), [&](const Json& item) { return value(item, depth + 1); })};
}

Attributes FieldReader::pairs(std::span<const Json> items, unsigned depth) {
  return list(items, [&](const Json& item) {
    const auto pair = as_array(item, "attribute");
    if (pair.size() != 2) fail("an attribute must be a name and a value");
    return Attribute{text(pair[0], "attribute name"), value(pair[1], depth)};
  });
}

Attributes FieldReader::attributes_field(const Json& object, const char* key) {
  return pairs(array_member(object, key), 0);
}

}  // namespace irlens::snapshot_format
