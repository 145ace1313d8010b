#include "formats/mlir/types.h"

#include <algorithm>

#include "base/fail.h"
#include "base/strings.h"
#include "formats/mlir/tokens.h"
#include "model/element_type.h"

namespace irlens::mlir {
namespace {

ElementType element_named(std::string_view name) {
  using enum ElementType;
  constexpr std::pair<std::string_view, ElementType> kNames[] = {{"f32", float32},
                                                                 {"f16", float16},
                                                                 {"bf16", bfloat16},
                                                                 {"f64", float64},
                                                                 {"i1", boolean},
                                                                 {"index", int64},
                                                                 {"complex<f32>", complex64},
                                                                 {"complex<f64>", complex128},
                                                                 {"complex<f16>", complex32},
                                                                 {"f8E4M3FN", float8e4m3fn},
                                                                 {"f8E4M3FNUZ", float8e4m3fnuz},
                                                                 {"f8E5M2", float8e5m2},
                                                                 {"f8E5M2FNUZ", float8e5m2fnuz},
                                                                 {"f8E8M0FNU", float8e8m0},
                                                                 {"f4E2M1FN", float4e2m1},
                                                                 {"f6E2M3FN", float6e2m3},
                                                                 {"f6E3M2FN", float6e3m2},
                                                                 {"!torch.int", int64},
                                                                 {"!torch.float", float64},
                                                                 {"!torch.bool", boolean},
                                                                 {"!torch.qint8", int8},
                                                                 {"!torch.quint8", uint8},
                                                                 {"!torch.qint32", int32}};
  for (const auto& [known, element] : kNames) {
    if (name == known) return element;
  }
  // The integers that a quantized type is stored in.
  if (name.starts_with("!quant.uniform<")) name = head_of(peek_token(contents_of(name)));
  const std::size_t digits = name.find_first_of("0123456789");
  const std::string_view kind = name.substr(0, digits);
  if (digits == std::string_view::npos ||
      (kind != "i" && kind != "si" && kind != "ui" && kind != "u"))
    return unknown;
  return element_type_named(concat(kind[0] == 'u' ? "uint" : "int", name.substr(digits)))
      .value_or(unknown);
}

Dim dim_of(std::string_view text) {
  const auto size = parse_number<std::int64_t>(trimmed(text));
  return size && *size >= 0 ? Dim::of(*size) : Dim();
}

}  // namespace

bool is_type(std::string_view token) {
  if (token.starts_with('!')) return true;
  const std::string_view head = head_of(token);
  if (head.size() < token.size())
    return head == "tensor" || head == "memref" || head == "vector" || head == "tuple" ||
           head == "complex" || token[0] == '<';
  const std::string_view kind(
      head.begin(), std::ranges::find_if(head, [](char c) { return c >= '0' && c <= '9'; }));
  return head == "index" || head == "none" ||
         (kind.size() < head.size() && (kind == "i" || kind == "f" || kind == "si" ||
                                        kind == "ui" || kind == "bf" || kind == "tf"));
}

std::vector<std::string_view> types_in(std::string_view token) {
  if (!token.starts_with('(')) return {token};
  std::vector<std::string_view> types = comma_separated(contents_of(token));
  for (std::string_view& type : types) {
    const std::vector<std::string_view> parts = tokens_of(type);
    // IREE writes `%0 as T` for a result that takes an operand's place, and `A in T` for one that
    // holds an A.
    const auto word = std::ranges::find_if(parts.rbegin(), parts.rend(), [](std::string_view part) {
      return part == "as" || part == "in";
    });
    if (!type.starts_with('('))
      type = word != parts.rend() && word != parts.rbegin() ? word[-1] : parts[0];
  }
  return types;
}

// `2x?xf32, #encoding`
Type Types::shaped(std::string_view container, std::string_view contents) {
  std::vector<Dim> dims;
  bool is_ranked = true;
  for (std::size_t end = 0;
       (end = (contents = trimmed(contents)).find_first_not_of("0123456789?*[] ")) !=
           std::string_view::npos &&
       end > 0 && contents[end] == 'x';
       contents.remove_prefix(end + 1)) {
    is_ranked = is_ranked && contents[0] != '*';
    if (is_ranked) dims.push_back(dim_of(contents.substr(0, end)));
  }
  const std::string element = aliases_.expanded(contents);
  return {Type::Kind::tensor, element_named(peek_token(element)), is_ranked,
          builder_.copy(container == "tensor" ? element : concat(container, '<', element, '>')),
          builder_.copy(dims)};
}

// `[2,?],f32`
Type Types::torch_tensor(std::string_view container, std::string_view contents) {
  const std::string_view sizes = take_token(contents);
  take_token(contents);
  std::vector<Dim> dims;
  for (const std::string_view size : comma_separated(contents_of(sizes)))
    dims.push_back(dim_of(size));
  const std::string element = aliases_.expanded(contents);
  return {Type::Kind::tensor, element_named(peek_token(element)), sizes.starts_with('['),
          builder_.copy(concat(container, '<', element, '>')), builder_.copy(dims)};
}

Type Types::parse(std::string_view text, unsigned depth) {
  if (depth > kMaxNesting) fail("a type nests more than {} deep", kMaxNesting);
  const std::string_view head = head_of(text);
  if (head == "tensor" || head == "memref" || head == "vector")
    return shaped(head, contents_of(text));
  if (head == "!torch.vtensor" || head == "!torch.tensor")
    return torch_tensor(head, contents_of(text));
  const std::string spelling = aliases_.expanded(text);
  if (const ElementType element = element_named(spelling); element != ElementType::unknown)
    return {Type::Kind::tensor, element, true, builder_.copy(concat("scalar<", spelling, '>'))};
  if (head != "tuple") return {.kind = Type::Kind::opaque, .spelling = builder_.copy(spelling)};
  // Through aliases, a short text can hold a tuple of any size.
  constexpr std::size_t kLongestTuple = 1U << 16U;
  if (spelling.size() > kLongestTuple || spelling.find("…") != std::string::npos)
    return {.kind = Type::Kind::opaque, .spelling = builder_.copy(spelling)};
  std::vector<Type> items;
  for (const std::string_view item : comma_separated(contents_of(text)))
    items.push_back(of(item, depth + 1));
  return {.kind = Type::Kind::sequence, .spelling = "tuple", .children = builder_.copy(items)};
}

const Type& Types::of(std::string_view text, unsigned depth) {
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  const bool is_settled = !text.empty() && text[0] != '<' && text[0] != '%';
  const Type type = is_settled ? parse(aliases_.resolved(text), depth) : Type();
  return known_[text] = type;
}

std::string_view Types::element_text(const Type& shaped) {
  const std::string_view head = head_of(shaped.spelling);
  return peek_token(head == "scalar" || head == "memref" || head == "vector"
                        ? contents_of(shaped.spelling)
                        : shaped.spelling);
}

Type Types::with_element(const Type& shaped, std::string_view element) {
  if (shaped.kind != Type::Kind::tensor) return {};
  const std::string_view old = element_text(shaped);
  const auto at = static_cast<std::size_t>(old.data() - shaped.spelling.data());
  Type type = shaped;
  type.element = element_named(element);
  type.spelling = builder_.copy(
      concat(shaped.spelling.substr(0, at), element, shaped.spelling.substr(at + old.size())));
  return type;
}

Type Types::element_of(const Type& shaped) {
  return shaped.kind == Type::Kind::tensor ? of(element_text(shaped)) : Type();
}

}  // namespace irlens::mlir
