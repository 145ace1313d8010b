#include "formats/torch_export/types.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/torch_export/symbolic.h"

namespace irlens::torch_export {
namespace {

using enum ElementType;

// 14 is ExecuTorch's number for uint16, in the copy of the schema that ETRecords use.
constexpr std::pair<std::int64_t, ElementType> kElements[] = {
    {1, uint8},           {2, int8},        {3, int16},
    {4, int32},           {5, int64},       {6, float16},
    {7, float32},         {8, float64},     {9, complex32},
    {10, complex64},      {11, complex128}, {12, boolean},
    {13, bfloat16},       {14, uint16},     {28, uint16},
    {29, float8e4m3fn},   {30, float8e5m2}, {31, float8e4m3fnuz},
    {32, float8e5m2fnuz}, {33, float8e8m0}, {34, uint32},
    {35, uint64},
};

}  // namespace

Choice::Choice(const Json& json) {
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

Type TypeReader::tensor(const Json& json) {
  constexpr std::int64_t kLastSparseLayout = 5;
  std::vector<Dim> dims;
  for (const Json& size : array_member(json, "sizes")) {
    const Choice choice(size);
    if (choice.tag == "as_int") {
      dims.push_back(Dim::of(as_integer(*choice.content, "sizes")));
      continue;
    }
    const std::string_view text = expression(*choice.content);
    const auto number = parse_number<std::int64_t>(text);
    dims.push_back(number ? Dim::of(*number) : Dim::named(text));
  }
  const std::int64_t code = as_integer(required(json, "dtype"), "dtype");
  Type type{Type::Kind::tensor, element_type(code), true, {}, builder_.copy(dims)};
  if (type.element == unknown) type.spelling = builder_.copy(concat(code));
  const Json* layout = member(json, "layout");
  const std::int64_t layout_code = layout == nullptr ? 0 : as_integer(*layout, "layout");
  if (layout_code > 0 && layout_code <= kLastSparseLayout) type.kind = Type::Kind::sparse;
  return type;
}

}  // namespace irlens::torch_export
