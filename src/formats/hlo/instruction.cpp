#include "formats/hlo/instruction.h"

#include <algorithm>

#include "base/strings.h"
#include "dialects/dialects.h"
#include "formats/support/scanner.h"

namespace irlens::hlo {
namespace {

constexpr std::string_view kAttributesThatCall[] = {"calls",
                                                    "to_apply",
                                                    "condition",
                                                    "body",
                                                    "select",
                                                    "scatter",
                                                    "called_computations",
                                                    "true_computation",
                                                    "false_computation",
                                                    "branch_computations"};

void skip_spaces(std::string_view& text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
}

// XLA numbers the items of long lists with comments.
void skip_index(std::string_view& text) {
  if (consume(text, "/*")) take_until(text, "*/");
  skip_spaces(text);
}

// `f32[2]{0}`, a tuple in round brackets, or a buffer `b(f32[2])`. Empty if there is none.
std::string_view take_shape(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view element = take_word(rest);
  const bool is_array = !element.empty() && take_bracketed(rest, '[');
  if (!is_array && !((element.empty() || element == "b") && take_bracketed(rest, '('))) return {};
  std::string_view layout = rest;
  skip_spaces(layout);
  if (is_array && take_bracketed(layout, '{')) rest = layout;
  const std::string_view shape(text.begin(), rest.begin());
  skip_spaces(text = rest);
  return shape;
}

std::optional<Instruction> take_assignment(std::string_view& text) {
  Instruction instruction{.is_root = consume(text, "ROOT ") || consume(text, "ROOT\t")};
  skip_spaces(text);
  instruction.name = take_name(text);
  if (instruction.name.empty() || !consume(text, "=")) return std::nullopt;
  skip_spaces(text);
  return instruction;
}

// Removes text up to a space or comma outside brackets and strings. False if a bracket or string is
// not closed, or if a word is glued to its end.
bool take_token(std::string_view& text) {
  while (!text.empty() && text[0] != ' ' && text[0] != '\t' && text[0] != ',' && text[0] != '}') {
    const char c = text[0];
    if (c == '"') {
      BracketBalance balance;
      const std::string_view before = text;
      skip_string(text);
      if (text.empty()) balance.add(before);
      if (balance.is_open()) return false;
    } else if (c == '(' || c == '[' || c == '{') {
      if (!take_bracketed(text, c, kQuote)) return false;
    } else if (c == ')' || c == ']') {
      return false;
    } else {
      text.remove_prefix(1);
    }
    if (std::string_view rest = text; (c == '"' || c == '{') && !take_word(rest).empty())
      return false;
  }
  return true;
}

// A literal is a shape and its elements, and a mesh is followed by the axes that are meant.
std::optional<std::string_view> take_value(std::string_view& text, std::string_view key) {
  const char* start = text.data();
  if (!take_token(text) || text.data() == start) return std::nullopt;
  for (bool wants_word = key == "literal";; wants_word = false) {
    std::string_view rest = text;
    skip_spaces(rest);
    const bool continues = rest.starts_with('{') || rest.starts_with('(') ||
                           rest.starts_with('[') ||
                           (wants_word && !rest.empty() && rest[0] != ',' && rest[0] != '}' &&
                            !starts_assignment(rest));
    if (!continues) return std::string_view(start, text.data());
    text = rest;
    if (!take_token(text)) return std::nullopt;
  }
}

}  // namespace

std::string_view take_name(std::string_view& text) {
  consume(text, "%");
  const std::string_view name = take_word(text, ".-");
  skip_spaces(text);
  return name;
}

RawAttributes take_attributes(std::string_view& text) {
  RawAttributes raw_attributes;
  for (;;) {
    skip_spaces(text);
    std::string_view rest = text;
    if (!consume(rest, ",")) return raw_attributes;
    skip_spaces(rest);
    const std::string_view key = take_name(rest);
    if (key.empty() || !consume(rest, "=")) return raw_attributes;
    skip_spaces(rest);
    const auto value = take_value(rest, key);
    if (!value) return raw_attributes;
    raw_attributes.emplace_back(key, *value);
    text = rest;
  }
}

RawAttributes parse_fields(std::string_view text) {
  RawAttributes fields;
  for (const std::string_view item : items_of(text, " ", kQuote)) {
    std::string_view value = item;
    const std::string_view key = take_word(value, "-");
    if (!key.empty() && consume(value, "=")) {
      fields.emplace_back(key, value);
    } else if (!fields.empty() && !item.empty()) {
      std::string_view& last = fields.back().second;
      last = {last.empty() ? item.begin() : last.begin(), item.end()};
    }
  }
  return fields;
}

std::string_view attribute_text(const RawAttributes& raw_attributes, std::string_view key) {
  const auto found = std::ranges::find(raw_attributes, key, &RawAttributes::value_type::first);
  return found == raw_attributes.end() ? "" : found->second;
}

bool names_computations(std::string_view key) {
  return std::ranges::count(kAttributesThatCall, key) > 0;
}

std::vector<std::string_view> names_in(std::string_view list) {
  std::vector<std::string_view> names = items_of(inside(list, '{').value_or(list), ",");
  for (std::string_view& name : names) name.remove_prefix(name.find_last_of(" %/") + 1);
  return names;
}

std::string_view operand_name(std::string_view operand) {
  skip_index(operand);
  if (std::string_view rest = operand; !take_shape(rest).empty() && !rest.empty()) operand = rest;
  const std::string_view name = take_name(operand);
  return operand.empty() && !name.starts_with("...") ? name : "";
}

bool take_operation(std::string_view& text, Instruction& instruction) {
  skip_index(text);
  instruction.shape = take_shape(text);
  instruction.opcode = take_name(text);
  const auto arguments = take_bracketed(text, '(');
  if (instruction.opcode.empty() || !arguments) return false;
  instruction.arguments = trimmed(*arguments);
  // A stray line of Python looks like an instruction without a shape.
  return !instruction.shape.empty() || dialects::find_hlo_operator(instruction.opcode);
}

std::optional<Instruction> take_instruction(std::string_view& text) {
  std::string_view rest = text;
  auto instruction = take_assignment(rest);
  if (!instruction || !take_operation(rest, *instruction)) return std::nullopt;
  text = rest;
  return instruction;
}

bool starts_assignment(std::string_view line) { return take_assignment(line).has_value(); }

bool starts_instruction(std::string_view line) {
  if (!take_assignment(line)) return false;
  take_shape(line);
  return !take_name(line).empty() && line.starts_with('(');
}

}  // namespace irlens::hlo
