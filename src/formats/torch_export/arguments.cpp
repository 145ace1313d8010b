#include "formats/torch_export/arguments.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/json_attribute.h"
#include "formats/torch_export/types.h"

namespace irlens::torch_export {
namespace {

constexpr std::string_view kMemoryFormats[] = {"", "contiguous_format", "channels_last",
                                               "channels_last_3d", "preserve_format"};
constexpr std::string_view kLayouts[] = {"",           "sparse_coo", "sparse_csr", "sparse_csc",
                                         "sparse_bsr", "sparse_bsc", "_mkldnn",    "strided"};

bool holds_only_values(std::string_view tag) {
  return tag.ends_with("_tensor") || tag.ends_with("_tensors") || tag == "as_custom_obj";
}

void collect(const Json& json, std::vector<std::string_view>& names, unsigned depth);

void collect_member(const UnionMember& variant, std::vector<std::string_view>& names,
                    unsigned depth) {
  if (variant.tag == "as_name") {
    names.push_back(as_string(*variant.content, "as_name"));
  } else if (variant.tag == "as_none" && depth > 0) {
    names.emplace_back();
  } else if (variant.tag == "as_string_to_argument") {
    for (const auto& entry : as_object(*variant.content, variant.tag))
      collect(entry.value, names, depth + 1);
  } else if (holds_only_values(variant.tag) || variant.tag.starts_with("as_sym_")) {
    collect(*variant.content, names, depth + 1);
  }
}

// Early files give an optional tensor as its bare name.
void collect(const Json& json, std::vector<std::string_view>& names, unsigned depth) {
  if (depth > kMaxNesting) fail("an argument nests more than {} deep", kMaxNesting);
  if (json.IsArray()) {
    for (const Json& item : as_array(json, "")) collect(item, names, depth + 1);
  } else if (json.IsString()) {
    names.push_back(as_string(json, ""));
  } else if (const Json* name = member(json, "name")) {
    names.push_back(as_string(*name, "name"));
  } else {
    collect_member(UnionMember(json), names, depth);
  }
}

AttributeValue real(Builder& builder, const Json& json) {
  if (json.IsArray()) {
    return list_of(builder, as_array(json, ""), [&](const Json& item) {
      return item.IsArray() ? json_attribute(builder, item) : real(builder, item);
    });
  }
  if (json.IsNumber()) return json.GetDouble();
  const std::string_view text = as_string(json, "as_float");
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (text == "Infinity" || text == "-Infinity") return text[0] == '-' ? -kInfinity : kInfinity;
  if (text != "NaN") fail("\"{}\" is not a number", text);
  return std::numeric_limits<double>::quiet_NaN();
}

AttributeValue number_or_symbol(Builder& builder, const Json& json) {
  const UnionMember variant(json);
  if (variant.tag == "as_name")
    return Verbatim{builder.copy(as_string(*variant.content, "as_name"))};
  return variant.tag == "as_float" ? real(builder, *variant.content)
                                   : json_attribute(builder, *variant.content);
}

AttributeValue named_number(std::span<const std::string_view> names, const Json& json) {
  const std::int64_t number = as_integer(json, "argument");
  if (number <= 0 || number >= std::ssize(names)) return number;
  return Verbatim{names[static_cast<std::size_t>(number)]};
}

}  // namespace

void collect_references(const Json& argument, std::vector<std::string_view>& names) {
  collect_member(UnionMember(argument), names, 0);
}

bool is_keyword(const Json& input) {
  constexpr std::int64_t kKeyword = 2;
  const Json* kind = member(input, "kind");
  return kind != nullptr && as_integer(*kind, "kind") == kKeyword;
}

std::optional<AttributeValue> literal_of(Builder& builder, const Json& argument) {
  const UnionMember variant(argument);
  const std::string_view tag = variant.tag;
  const Json& content = *variant.content;
  if (tag == "as_nested_tensors") {
    return list_of(builder, as_array(content, tag), [&](const Json& group) {
      return list_of(builder, as_array(group, tag), [&](const Json& tensor) {
        return Verbatim{builder.copy(string_member(tensor, "name"))};
      });
    });
  }
  if (holds_only_values(tag)) return std::nullopt;
  if (tag == "as_none") return AttributeValue();
  if (tag.starts_with("as_float")) return real(builder, content);
  if (tag == "as_memory_format") return named_number(kMemoryFormats, content);
  if (tag == "as_layout") return named_number(kLayouts, content);
  if (tag == "as_device") return device_name(builder, content);
  if (tag == "as_operator") return Verbatim{builder.copy(as_string(content, tag))};
  if (tag == "as_scalar_type") {
    const ElementType element = element_type(as_integer(content, tag));
    if (element != ElementType::unknown) return Verbatim{to_string(element)};
  }
  if (!tag.starts_with("as_sym_")) return json_attribute(builder, content);
  if (content.IsArray()) {
    return list_of(builder, as_array(content, tag),
                   [&](const Json& item) { return number_or_symbol(builder, item); });
  }
  if (UnionMember(content).tag == "as_name") return std::nullopt;
  return number_or_symbol(builder, content);
}

}  // namespace irlens::torch_export
