#include "formats/tosa/document.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "model/metadata_keys.h"

namespace irlens::tosa {
namespace {

using enum ElementType;

constexpr std::pair<std::string_view, ElementType> kElements[] = {
    {"BOOL", boolean},       {"INT4", int4},           {"INT8", int8},
    {"INT16", int16},        {"INT32", int32},         {"INT48", int48},
    {"INT64", int64},        {"UINT8", uint8},         {"UINT16", uint16},
    {"FP32", float32},       {"FLOAT", float32},       {"FP16", float16},
    {"BF16", bfloat16},      {"SHAPE", int64},         {"FP8E4M3", float8e4m3fn},
    {"FP8E5M2", float8e5m2}, {"FP6E2M3", float6e2m3},  {"FP6E3M2", float6e3m2},
    {"FP4E2M1", float4e2m1}, {"FP8UE8M0", float8e8m0}, {"MXINT8", mxint8},
};

}  // namespace

std::string Version::text() const {
  if (major < 0) return "version not stated";
  return concat(major, '.', minor, '.', patch, is_draft ? " draft" : "");
}

ElementType element_named(std::string_view name) {
  const auto* found = std::ranges::find(kElements, name, [](const auto& e) { return e.first; });
  return found == std::end(kElements) ? unknown : found->second;
}

std::string_view without_padding(std::string_view data, const Type& type) {
  const std::uint64_t size = type.byte_size().value_or(data.size());
  if (size >= data.size()) return data;
  // Some versions stored bfloat16 as float32, and that must not pass for padding.
  return data.find_first_not_of('\0', size) == std::string_view::npos ? data.substr(0, size) : data;
}

Type scales_type(Builder& builder, const Type& scaled, std::string_view element,
                 std::int64_t block_size) {
  const std::uint64_t count =
      scaled.element_count().value_or(0) / std::max<std::int64_t>(block_size, 1);
  return tensor_type(builder, element_named(element), element, std::array{count});
}

Attributes block_scaling(Builder& builder, const Type& type, std::int64_t block_size,
                         const std::optional<TensorData>& scales) {
  std::vector<Attribute> scaling{{"per", Verbatim{"block"}},
                                 {"block_size", block_size},
                                 {"scale_type", Verbatim{type.spelling}}};
  if (scales) scaling.push_back({"scale", builder.add(Tensor{type}, *scales)});
  return builder.copy_one(Attribute{keys::kQuantization, Map{builder.copy(scaling)}});
}

}  // namespace irlens::tosa
