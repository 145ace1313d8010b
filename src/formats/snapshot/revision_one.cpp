#include "formats/snapshot/revision_one.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/argument_names.h"
#include "model/metadata_keys.h"

namespace irlens::snapshot_format {
namespace {

bool is_listed_in(std::initializer_list<std::string_view> names, std::string_view name) {
  return std::ranges::count(names, name) != 0;
}

}  // namespace

bool is_later_metadata(const Model& model, std::string_view key) {
  const std::string_view format = model.info().format;
  if (key == keys::kFormat) return is_listed_in({"bpte", "hlo", "pte"}, format);
  return is_listed_in({"default", "device", "intermediates", "shares_storage_with",
                       "signature_inputs", "signature_outputs", "strides", "value", "written_to"},
                      key);
}

bool is_later_attribute(const Model& model, const Node& node, std::string_view name) {
  const std::string_view format = model.info().format;
  if (format == "onnx") return node.kind == Node::Kind::delegate_call && name == "payload";
  if (node.kind == Node::Kind::delegate_call && is_listed_in({"etrecord", "pt2"}, format))
    return true;
  return is_listed_in(
             {"custom_options", "custom_options_bytes", "extra_repr", "index_is_list", "payload"},
             name) ||
         (format == "tflite" && name.starts_with("field_"));
}

std::vector<Attribute> with_common_names(const Model& model, const Node& node) {
  std::string_view overload = node.op;
  const std::string_view space =
      take_until(overload, node.op.find("::") == std::string_view::npos ? "." : "::");
  const std::string op = concat(space, "::", take_until(overload, "."));
  const std::vector<Parameter> parameters = parameters_of(op, overload);
  std::vector<Attribute> attributes;
  for (Attribute attribute : node.attributes) {
    // Revision 1 has only their size.
    if (const auto* bytes = attribute.value.as<TensorId>();
        bytes != nullptr && attribute.name == "custom_options") {
      const std::uint64_t size = model[*bytes].type.byte_size().value_or(0);
      attributes.push_back({"custom_options_bytes", static_cast<std::int64_t>(size)});
    }
    if (attribute.name.starts_with("arg")) {
      const auto position = parse_number<std::size_t>(attribute.name.substr(3));
      if (position && *position < parameters.size()) attribute.name = parameters[*position].name;
    }
    attributes.push_back(attribute);
  }
  return attributes;
}

std::vector<Attribute> with_common_names(Map quantization) {
  std::vector<Attribute> entries;
  for (Attribute entry : quantization.entries) {
    if (entry.name == "scales") entry.name = "scale";
    if (entry.name == "group_size") entry.name = "block_size";
    // Scales that are stored outside the graph were not read.
    if (entry.value.as<TensorId>() == nullptr) entries.push_back(entry);
  }
  return entries;
}

}  // namespace irlens::snapshot_format
