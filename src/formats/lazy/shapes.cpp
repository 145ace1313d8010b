#include "formats/lazy/shapes.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/text.h"
#include "model/element_type.h"

namespace irlens::lazy {
namespace {

using enum ElementType;

struct Spelling {
  ElementType element;
  std::string_view torch;
  std::string_view xla;
};

constexpr Spelling kSpellings[] = {
    {boolean, "Bool", "pred"},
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

Type parse_shape(Builder& builder, std::string_view text) {
  if (consume(text, "/*")) take_until(text, "*/");  // XLA numbers the items of long tuples.
  const std::size_t open = text.find('[');
  const std::string_view name = text.substr(0, open);
  if (open == std::string_view::npos || name.find('(') != std::string_view::npos || name == "?")
    return {};
  if (name == "token" || name == "tuple" || name == "opaque") {
    return {.kind = Type::Kind::opaque, .spelling = name};
  }
  Type type{.kind = Type::Kind::tensor, .spelling = name};
  for (const Spelling& spelling : kSpellings) {
    if (name == spelling.torch || name == spelling.xla) type.element = spelling.element;
  }
  if (type.element == unknown) type.element = element_type_named(name).value_or(unknown);
  text.remove_prefix(open + 1);
  std::string_view sizes = take_item(text, "]");
  if (sizes == "*") return type;
  std::vector<Dim> dims;
  while (!sizes.empty()) {
    const std::string_view size = trimmed(take_item(sizes, ","));
    const auto number = parse_number<std::int64_t>(size);
    dims.push_back(number ? Dim::of(*number) : size == "?" ? Dim{} : Dim::named(size));
  }
  type.ranked = true;
  type.dims = builder.copy(dims);
  return type;
}

}  // namespace

std::vector<Type> parse_shapes(Builder& builder, std::string_view text) {
  const bool is_list = (text.starts_with('[') && text.ends_with(']')) ||
                       (text.starts_with('(') && text.ends_with(')'));
  if (is_list) text = text.substr(1, text.size() - 2);
  std::vector<Type> types;
  while (!text.empty()) types.push_back(parse_shape(builder, take_item(text, ", ")));
  return types;
}

std::string shape_text(const Type& type) {
  if (type.kind != Type::Kind::tensor) return "?";
  const auto* spelling = std::ranges::find(kSpellings, type.element, &Spelling::element);
  std::string whole = to_string(type);
  if (spelling == std::end(kSpellings)) return whole;
  return concat(spelling->torch, whole.substr(whole.find('[')));
}

}  // namespace irlens::lazy
