#include "formats/tensorrt/tensors.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/graph_draft.h"

namespace irlens::tensorrt {
namespace {

using enum ElementType;

constexpr std::string_view kProfile = " [profile ";

constexpr std::pair<std::string_view, ElementType> kWords[] = {
    {"fp32", float32},
    {"float", float32},
    {"float32", float32},
    {"fp16", float16},
    {"half", float16},
    {"float16", float16},
    {"bf16", bfloat16},
    {"bfloat16", bfloat16},
    {"fp64", float64},
    {"double", float64},
    {"int4", int4},
    {"int8", int8},
    {"uint8", uint8},
    {"int16", int16},
    {"int32", int32},
    {"int64", int64},
    {"bool", boolean},
    {"fp8", float8e4m3fn},
    {"float8e4m3", float8e4m3fn},
    {"e4m3", float8e4m3fn},
    {"float8e5m2", float8e5m2},
    {"fp4", float4e2m1},
    {"fp4e2m1", float4e2m1},
    {"float4", float4e2m1},
    {"e8m0", float8e8m0},
};

}  // namespace

ElementType element_in(std::string_view format) {
  const std::string lower = lowercase(format);
  for (std::string_view rest = lower; !rest.empty();) {
    const auto* found = std::ranges::find(kWords, take_until(rest, " "),
                                          [](const auto& word) { return word.first; });
    if (found != std::end(kWords)) return found->second;
  }
  return unknown;
}

TensorView::TensorView(Builder& builder, const Json& json)
    : name(as_string(required(json, "Name"), "Name")) {
  std::string text;
  for (const char* key : {"Format/Datatype", "Datatype", "DataType", "Format"}) {
    if (const auto part = string_member(json, key); !part.empty())
      append(text, text.empty() ? "" : " ", part);
  }
  format = builder.copy(text);
  std::vector<std::int64_t> sizes;
  for (const Json& size : array_member(json, "Dimensions"))
    sizes.push_back(as_integer(size, "Dimensions"));
  type = tensor_type(builder, element_in(format), {}, sizes);
  type.ranked = member(json, "Dimensions") != nullptr;
}

std::optional<std::size_t> profile_in(std::string_view name) {
  take_until(name, kProfile);
  return parse_number<std::size_t>(take_until(name, "]"));
}

std::string without_profile(std::string_view name) {
  if (!profile_in(name)) return std::string(name);
  const std::string_view before = take_until(name, kProfile);
  take_until(name, "]");
  return concat(before, name);
}

}  // namespace irlens::tensorrt
