#include "formats/torch_export/types.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/torch_export/symbolic.h"

namespace irlens::torch_export {
namespace {

using enum ElementType;

// 14 to 16 are ExecuTorch's own, in the copy of the schema that ETRecords use.
constexpr std::pair<std::int64_t, ElementType> kElements[] = {
    {1, uint8},           {2, int8},          {3, int16},       {4, int32},
    {5, int64},           {6, float16},       {7, float32},     {8, float64},
    {9, complex32},       {10, complex64},    {11, complex128}, {12, boolean},
    {13, bfloat16},       {14, uint16},       {15, float8e5m2}, {16, float8e4m3fn},
    {28, uint16},         {29, float8e4m3fn}, {30, float8e5m2}, {31, float8e4m3fnuz},
    {32, float8e5m2fnuz}, {33, float8e8m0},   {34, uint32},     {35, uint64},
};

// Whether the strides may be those of a contiguous tensor. To the left of a symbolic size, all that
// is known of such a stride is that it is symbolic too.
bool may_be_contiguous(std::span<const Dim> sizes, std::span<const Dim> strides) {
  if (strides.size() != sizes.size()) return strides.empty();
  std::uint64_t step = 1;
  bool is_symbolic = false;
  for (std::size_t axis = sizes.size(); axis-- > 0;) {
    const Dim& size = sizes[axis];
    const Dim& stride = strides[axis];
    if (size.is_static() && size.size == 0) return true;
    const bool fits =
        is_symbolic ? !stride.is_static() : stride.is_static() && std::cmp_equal(stride.size, step);
    if (!fits && (!size.is_static() || size.size != 1)) return false;
    is_symbolic |= !size.is_static();
    step *= static_cast<std::uint64_t>(size.size);
  }
  return true;
}

}  // namespace

Verbatim device_name(Builder& builder, const Json& json) {
  std::string text(string_member(json, "type"));
  if (const Json* index = member(json, "index")) append(text, ':', as_integer(*index, "index"));
  return {builder.copy(text)};
}

UnionMember::UnionMember(const Json& json) {
  // For a while, unions were written as a tag and a value.
  if (const Json* value = member(json, "$value")) {
    tag = string_member(json, "$type");
    content = value;
    return;
  }
  const auto members = as_object(json, "argument");
  const auto set = std::ranges::find_if(members, [](const auto& m) { return !m.value.IsNull(); });
  if (set == members.end()) fail("an argument has no value");
  tag = as_string(set->name, "");
  content = &set->value;
}

ElementType element_type(std::int64_t code) {
  const auto* found = std::ranges::find(kElements, code, [](const auto& e) { return e.first; });
  return found == std::end(kElements) ? unknown : found->second;
}

std::string_view TypeReader::expression(const Json& json) {
  const std::string_view text = string_member(json, "expr_str");
  if (const auto found = expressions_.find(text); found != expressions_.end()) return found->second;
  return expressions_[builder_.copy(text)] = builder_.copy(readable_expression(text));
}

Dim TypeReader::size(const Json& json) {
  if (json.IsInt64()) return Dim::of(json.GetInt64());  // As early files have strides.
  const UnionMember variant(json);
  if (variant.tag == "as_int") return Dim::of(as_integer(*variant.content, "sizes"));
  const std::string_view text = expression(*variant.content);
  const auto number = parse_number<std::int64_t>(text);
  return number ? Dim::of(*number) : Dim::named(text);
}

Attributes TypeReader::storage(const Json& json, const Type& type) {
  std::vector<Attribute> found;
  std::vector<Dim> strides;
  for (const Json& stride : array_member(json, "strides")) strides.push_back(size(stride));
  if (type.kind == Type::Kind::tensor && !may_be_contiguous(type.dims, strides)) {
    std::string text = "[";
    append_joined(text, strides, ", ", [&](const Dim& stride) {
      text += stride.kind == Dim::Kind::symbol ? std::string(stride.symbol) : concat(stride.size);
    });
    found.push_back({"strides", Verbatim{builder_.copy(text + ']')}});
  }
  if (const Json* device = member(json, "device");
      device != nullptr && device->IsObject() && string_member(*device, "type") != "cpu")
    found.push_back({"device", device_name(builder_, *device)});
  return builder_.copy(found);
}

Type TypeReader::tensor(const Json& json) {
  constexpr std::int64_t kLastSparseLayout = 5;
  std::vector<Dim> dims;
  for (const Json& item : array_member(json, "sizes")) dims.push_back(size(item));
  const std::int64_t code = as_integer(required(json, "dtype"), "dtype");
  Type type{Type::Kind::tensor, element_type(code), true, {}, builder_.copy(dims)};
  if (type.element == unknown) type.spelling = builder_.copy(concat(code));
  const Json* layout = member(json, "layout");
  const std::int64_t layout_code = layout == nullptr ? 0 : as_integer(*layout, "layout");
  if (layout_code > 0 && layout_code <= kLastSparseLayout) type.kind = Type::Kind::sparse;
  return type;
}

}  // namespace irlens::torch_export
