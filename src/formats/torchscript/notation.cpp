#include "formats/torchscript/notation.h"

#include <array>

#include "base/parse_real.h"
#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "formats/support/scanner.h"
#include "formats/support/written_tensors.h"
#include "formats/support/written_types.h"

namespace irlens::torchscript {
namespace {

constexpr std::pair<std::string_view, ElementType> kScalars[] = {{"int", ElementType::int64},
                                                                 {"SymInt", ElementType::int64},
                                                                 {"float", ElementType::float64},
                                                                 {"bool", ElementType::boolean}};

// `Float(3, *, strides=[4, 1], device=cpu)`, or long ago `Float(3:4, 4:1)`
Type parse_tensor_type(Builder& builder, std::string_view text) {
  const std::string_view element = take_word(text);
  const auto content = inside(text, '(');
  std::vector<std::string_view> sizes;
  for (std::string_view item : items_of(content.value_or(""), ",")) {
    if (item.find('=') == std::string_view::npos) sizes.push_back(take_until(item, ":"));
  }
  Type type = type_from_text(builder, element, sizes);
  if (type.element == ElementType::unknown && element != "Tensor") return {};
  if (element == "Tensor") type.spelling = {};
  type.ranked = content && (element != "Tensor" || !sizes.empty());
  return type;
}

}  // namespace

std::string_view take_declared_name(std::string_view& text) {
  // The ONNX exporter's names hold `::`.
  std::size_t colon = text.find(" : ");
  if (colon == std::string_view::npos) colon = text.find(':');
  while (colon != std::string_view::npos && text.substr(colon).starts_with("::"))
    colon = text.find(':', colon + 2);
  const std::string_view name = text.substr(0, colon);
  text.remove_prefix(name.size());
  take_until(text, ":");
  text = trimmed(text);
  return trimmed(name);
}

std::optional<NodeLine> NodeLine::parse(std::string_view line) {
  NodeLine node;
  node.results = trimmed(take_item(line, "="));
  node.op = take_word(line = trimmed(line), ":.^");
  const bool is_python = node.op.starts_with('^');
  if (is_python) node.scalars = take_bracketed(line, '(').value_or("");
  const bool has_scalars = line.begin() != node.op.end();
  node.attributes = take_bracketed(line, '[', kQuote).value_or("");
  if (is_python && !has_scalars) node.scalars = take_bracketed(line, '(').value_or("");
  const auto operands = take_bracketed(line = trimmed(line), '(');
  if (node.op.empty() || !operands) return std::nullopt;
  node.operands = *operands;
  node.scope = trimmed(take_until(line, " # "));
  if (!consume(node.scope, ", scope:")) {
    node.has_other_text = !node.scope.empty() && !node.scope.starts_with('#');
    node.scope = {};
  }
  node.scope = trimmed(node.scope);
  node.location = line;
  // A comment may have swallowed the next node.
  if (line.find(" = ") != std::string_view::npos && line.find('%') != std::string_view::npos &&
      line.find("::") != std::string_view::npos)
    node.has_other_text = true;
  return node;
}

Type parse_type(Builder& builder, std::string_view text, unsigned depth) {
  if (depth == kMaxNesting || text == "Tensor") return {};
  if (text.ends_with("[]"))
    return sequence_of(builder, {parse_type(builder, text.substr(0, text.size() - 2), depth + 1)});
  if (text.ends_with('?')) {
    return {.kind = Type::Kind::optional,
            .children =
                builder.copy_one(parse_type(builder, text.substr(0, text.size() - 1), depth + 1))};
  }
  if (const auto tuple = inside(text, '(')) {
    std::vector<Type> items;
    for (const std::string_view item : items_of(*tuple, ","))
      items.push_back(parse_type(builder, item, depth + 1));
    return sequence_of(builder, items);
  }
  for (const auto& [name, element] : kScalars) {
    if (text == name) return {Type::Kind::tensor, element, true, name};
  }
  const Type tensor = parse_tensor_type(builder, text);
  if (tensor.known() || text.empty()) return tensor;
  return {.kind = Type::Kind::opaque, .spelling = text};
}

Attributes storage_of(Builder& builder, std::string_view type) {
  Attributes storage;
  if (take_word(type).empty()) return storage;
  for (std::string_view item : items_of(inside(type, '(').value_or(""), ",")) {
    const std::string_view key = take_until(item, "=");
    if (key == "strides" || key == "device") builder.extend(storage, key, Verbatim{item});
  }
  return storage;
}

AttributeValue parse_attribute(Builder& builder, std::string_view text, unsigned depth) {
  if (const auto number = parse_number<std::int64_t>(text)) return *number;
  if (const auto number = parse_real(text)) return *number;
  if (const auto words = unquoted(text)) return builder.copy(*words);
  if (const auto list = depth < kMaxNesting ? inside(text, '[', kQuote) : std::nullopt) {
    return list_of(builder, items_of(*list, ",", kQuote), [&](std::string_view item) {
      return parse_attribute(builder, item, depth + 1);
    });
  }
  return Verbatim{builder.copy(text)};
}

TensorId constant_tensor(Builder& builder, const Type& type, std::string_view text) {
  if (!type.known()) return tensor_without_values(builder, type);
  if (type.kind == Type::Kind::tensor) {
    // PyTorch prints a tensor of several reals rounded to four digits, and perhaps scaled by a
    // common factor, so its values are not known.
    const bool is_rounded = type.element_count() != 1 && text.find('.') != std::string_view::npos;
    if (text == "<Tensor>" || is_rounded || !type.element_count())
      return tensor_without_values(builder, type);
    return tensor_from_text(builder, type, text.substr(0, text.find("[ ")));
  }
  if (const auto list = inside(text, '['); list && type.children.size() == 1 &&
                                           type.children[0].ranked &&
                                           type.children[0].dims.empty()) {
    const Type& item = type.children[0];
    return tensor_from_text(
        builder,
        tensor_type(builder, item.element, item.spelling, std::array{items_of(*list, ",").size()}),
        *list);
  }
  return text_tensor(builder, unquoted(text).value_or(std::string(text.empty() ? "None" : text)));
}

}  // namespace irlens::torchscript
