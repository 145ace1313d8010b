#include "formats/support/written_types.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/element_type.h"

namespace irlens {
namespace {

using enum ElementType;

struct Spelling {
  ElementType element;
  std::string_view torch;
  std::string_view xla;
};

constexpr Spelling kSpellings[] = {
    {boolean, "Bool", "pred"},
    {int2, "Int2", "s2"},
    {uint2, "UInt2", "u2"},
    {float4e2m1, "", "f4e2m1fn"},
    {int4, "Int4", "s4"},
    {int8, "Char", "s8"},
    {int16, "Short", "s16"},
    {int32, "Int", "s32"},
    {int64, "Long", "s64"},
    {uint4, "UInt4", "u4"},
    {uint8, "Byte", "u8"},
    {uint16, "UInt16", "u16"},
    {uint32, "UInt32", "u32"},
    {uint64, "UInt64", "u64"},
    {float8e4m3fn, "Float8_e4m3fn", "f8e4m3fn"},
    {float8e4m3fnuz, "Float8_e4m3fnuz", "f8e4m3fnuz"},
    {float8e5m2, "Float8_e5m2", "f8e5m2"},
    {float8e5m2fnuz, "Float8_e5m2fnuz", "f8e5m2fnuz"},
    {float8e8m0, "Float8_e8m0fnu", "f8e8m0fnu"},
    {bfloat16, "BFloat16", "bf16"},
    {float16, "Half", "f16"},
    {float32, "Float", "f32"},
    {float64, "Double", "f64"},
    {complex32, "ComplexHalf", "c32"},
    {complex64, "ComplexFloat", "c64"},
    {complex128, "ComplexDouble", "c128"},
};

constexpr std::pair<std::string_view, ElementType> kOtherNames[] = {
    {"b8", boolean}, {"QInt8", int8}, {"QUInt8", uint8}, {"QInt32", int32}};

ElementType element_spelled(std::string_view name) {
  if (name.empty()) return unknown;
  for (const Spelling& spelling : kSpellings) {
    if (name == spelling.torch || name == spelling.xla ||
        name == traits(spelling.element).short_name)
      return spelling.element;
  }
  for (const auto& [other, element] : kOtherNames) {
    if (name == other) return element;
  }
  return element_type_named(name).value_or(unknown);
}

}  // namespace

Type type_from_text(Builder& builder, std::string_view element,
                    std::span<const std::string_view> sizes) {
  std::vector<Dim> dims;
  dims.reserve(sizes.size());
  for (const std::string_view size : sizes) {
    const auto number = parse_number<std::int64_t>(size);
    dims.push_back(number                       ? Dim::of(*number)
                   : size == "?" || size == "*" ? Dim{}
                                                : Dim::named(size));
  }
  return {Type::Kind::tensor, element_spelled(element), true, element, builder.copy(dims)};
}

Type parse_shape(Builder& builder, std::string_view text) {
  if (consume(text, "/*")) take_until(text, "*/");  // XLA numbers the items of long tuples.
  const std::size_t open = text.find('[');
  const std::string_view name = text.substr(0, open);
  if (open == std::string_view::npos || name.find('(') != std::string_view::npos || name == "?")
    return {};
  if (name == "token" || name == "tuple" || name == "opaque") {
    return {.kind = Type::Kind::opaque, .spelling = name};
  }
  text.remove_prefix(open + 1);
  const std::string_view sizes = take_item(text, "]");
  if (sizes == "*") return {Type::Kind::tensor, element_spelled(name), false, name};
  return type_from_text(builder, name, items_of(sizes, ","));
}

std::string_view torch_spelling(ElementType element) {
  const auto* spelling = std::ranges::find(kSpellings, element, &Spelling::element);
  return spelling == std::end(kSpellings) ? "" : spelling->torch;
}

Type sequence_of(Builder& builder, const std::vector<Type>& items) {
  return {.kind = Type::Kind::sequence, .children = builder.copy(items)};
}

}  // namespace irlens
