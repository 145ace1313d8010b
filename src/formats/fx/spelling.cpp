#include "formats/fx/spelling.h"

#include <algorithm>

#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/scanner.h"
#include "formats/support/written_types.h"
#include "model/metadata_keys.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kOperators[] = {"torch.ops.", "executorch.exir.dialects.edge._ops.",
                                           "executorch.exir.dialects.backend._ops."};
// Generated code reaches what is outside `torch` by a global, whose name has `_` for each dot.
constexpr std::string_view kFlatOperators[] = {"executorch_exir_dialects_edge__ops_",
                                               "executorch_exir_dialects_backend__ops_"};
constexpr std::string_view kFlatModules[] = {"executorch.exir.memory.", "_operator.", "math."};
constexpr std::string_view kLongNamespaces[] = {
    "quantized_decomposed", "dim_order_ops", "cortex_m", "executorch_prim", "et_vk", "qnn_custom"};

// `aten_sum_dim_IntList`
std::string with_dots(std::string_view flat) {
  const auto* listed = std::ranges::find_if(
      kLongNamespaces, [&](std::string_view name) { return flat.starts_with(name); });
  const std::string_view space =
      take_until(flat, listed == std::end(kLongNamespaces) ? "_" : concat(*listed, '_'));
  const std::string prefix = concat(listed == std::end(kLongNamespaces) ? space : *listed, "::");
  constexpr std::size_t kLongestName = 100;
  std::size_t split = flat.rfind('_');
  for (std::size_t at = flat.find('_'); at < kLongestName; at = flat.find('_', at + 1)) {
    if (!parameters_of(concat(prefix, flat.substr(0, at)), flat.substr(at + 1)).empty()) split = at;
  }
  std::string name(flat);
  if (split != std::string_view::npos) name[split] = '.';
  return concat(prefix.substr(0, prefix.size() - 2), '.', name);
}

std::string function_name(std::string_view printed) {
  if (printed.starts_with("operator.")) return concat('_', printed);
  for (const std::string_view module : kFlatModules) {
    std::string flat(module);
    std::ranges::replace(flat, '.', '_');
    if (consume(printed, flat)) return concat(module, printed);
  }
  return printed.find_first_of("._") == std::string_view::npos ? concat("builtins.", printed)
                                                               : std::string(printed);
}

// `device(type='cuda', index=0)`
std::string device_name(std::string_view text) {
  const std::string_view type = take_until(text, "'");
  take_until(text, "index=");
  return text.empty() ? std::string(type) : concat(type, ':', take_word(text));
}

// `DTensor(f32[2][1]cpu, S(0))` has the tensor `f32[2][1]cpu`.
struct Annotation {
  explicit Annotation(std::string_view text) : tensor(text) {
    const std::string_view name = take_word(text);
    const auto content = inside(text, '(');
    if (!content) return;
    subclass = name;
    placement = *content;
    tensor = take_item(placement, ", ");
  }

  std::string_view tensor;
  std::string_view subclass;
  std::string_view placement;
};

// SymPy prints no types. An expression is real if some part is, outside what rounds to integers.
bool is_real(std::string_view expression) {
  while (!expression.empty()) {
    const std::string_view word = take_word(expression, ".");
    if (word.empty()) {
      expression.remove_prefix(1);
    } else if (word.ends_with("ToInt") || word == "Eq" || word == "Ne") {
      take_bracketed(expression, '(');
    } else if (word.starts_with("zf") || word.starts_with("zuf") || word.starts_with("Float") ||
               word.starts_with("OpaqueUnaryFn_") || word.ends_with("ToFloat") ||
               word == "IntTrueDiv" || word == "RoundDecimal" ||
               word.find('.') != std::string_view::npos) {
      return true;
    }
  }
  return false;
}

bool is_condition(std::string_view expression) {
  const auto has = [&](std::string_view sign) {
    return find_outside_brackets(expression, sign) != std::string_view::npos;
  };
  return has("<") || has(">") || has(" & ") || has(" | ") || expression.starts_with('~') ||
         expression.starts_with("Eq(") || expression.starts_with("Ne(") || expression == "True" ||
         expression == "False";
}

}  // namespace

Target::Target(std::string_view printed) {
  for (const std::string_view prefix : kOperators) {
    if (consume(printed, prefix)) qualified = printed;
  }
  for (const std::string_view prefix : kFlatOperators) {
    if (consume(printed, prefix)) qualified = with_dots(printed);
  }
  is_operator = !qualified.empty();
  if (!is_operator) qualified = function_name(printed);
  const std::size_t last = qualified.rfind('.');
  op = is_operator || last == 0 ? qualified : qualified.substr(qualified.rfind('.', last - 1) + 1);
}

std::vector<Parameter> Target::parameters(std::size_t count) const {
  std::string_view overload = qualified;
  const std::string_view space = take_until(overload, ".");
  const std::string name = concat(space, "::", take_until(overload, "."));
  if (!is_operator || overload.empty()) return {};
  const std::vector<Parameter> known = parameters_of(name, overload);
  return known.empty() ? parameters_of(name, count) : known;
}

Type annotated_type(Builder& builder, std::string_view text) {
  if (!consume(text, "Sym(")) {
    const Type type = parse_shape(builder, Annotation(text).tensor);
    // PyTorch's short names have digits, unlike an annotation of the user's such as "List[int]".
    const bool is_tensor = type.element != ElementType::unknown ||
                           type.spelling.find_first_of("123468") != std::string_view::npos;
    return is_tensor ? type : Type{};
  }
  if (text.ends_with(')')) text.remove_suffix(1);
  if (is_condition(text)) return {Type::Kind::tensor, ElementType::boolean, true, "SymBool"};
  if (is_real(text)) return {Type::Kind::tensor, ElementType::float64, true, "SymFloat"};
  return {Type::Kind::tensor, ElementType::int64, true, "SymInt"};
}

void add_storage(Builder& builder, Attributes& metadata, std::string_view annotation) {
  if (annotation.starts_with("Sym(")) return;
  const Annotation parts(annotation);
  std::string_view rest = parts.tensor;
  take_word(rest);
  take_bracketed(rest, '[');
  if (const auto strides = take_bracketed(rest, '['))
    builder.extend(metadata, "strides", Verbatim{builder.copy(concat('[', *strides, ']'))});
  if (!rest.empty()) builder.extend(metadata, "device", Verbatim{builder.copy(rest)});
  if (!parts.placement.empty()) {
    builder.extend(metadata, keys::kFormat,
                   Verbatim{builder.copy(concat(parts.subclass, ' ', parts.placement))});
  }
}

std::optional<std::vector<std::string_view>> sequence_items(std::string_view text,
                                                            std::string_view quotes) {
  const auto content = inside(text, text.starts_with('(') ? '(' : '[', quotes);
  return content ? std::optional(items_of(*content, ",", quotes)) : std::nullopt;
}

AttributeValue literal_of(Builder& builder, std::string_view text, std::string_view quotes,
                          unsigned depth) {
  if (text == "None") return {};
  if (text == "True" || text == "False") return text == "True";
  if (const auto number = parse_number<std::int64_t>(text)) return *number;
  if (const auto number = parse_real(text)) return *number;
  if (const auto words = unquoted(text)) return builder.copy(*words);
  if (depth == kMaxNesting) return Verbatim{"…"};
  if (const auto items = sequence_items(text, quotes)) {
    return list_of(builder, *items, [&](std::string_view item) {
      return literal_of(builder, item, quotes, depth + 1);
    });
  }
  if (const auto content = inside(text, '{', quotes)) {
    std::vector<Attribute> entries;
    for (std::string_view item : items_of(*content, ",", quotes)) {
      const std::string_view key = take_item(item, ": ", quotes);
      entries.push_back({builder.copy(unquoted(key).value_or(std::string(key))),
                         literal_of(builder, item, quotes, depth + 1)});
    }
    return Map{builder.copy(entries)};
  }
  if (consume(text, "device(type='")) return Verbatim{builder.copy(device_name(text))};
  if (!consume(text, "torch.ops.") && !consume(text, "%") &&
      text.find('(') == std::string_view::npos)
    consume(text, "torch.");
  return Verbatim{builder.copy(text)};
}

}  // namespace irlens::fx
