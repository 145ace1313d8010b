#include "formats/lazy/node_line.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"
#include "formats/support/scanner.h"

namespace irlens::lazy {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Removes `key=`, or `key = ` or `key: ` as some builds write.
std::optional<std::string_view> take_key(std::string_view& text, bool& is_regular) {
  const auto end = std::ranges::find_if_not(text, is_identifier_char);
  const std::string_view key(text.begin(), end);
  std::string_view rest = text.substr(key.size());
  if (key.empty()) return std::nullopt;
  if (!consume(rest, "=")) {
    if (!consume(rest, " = ") && !consume(rest, ": ")) return std::nullopt;
    is_regular = false;
  }
  text = rest;
  return key;
}

// An item without a key is a part of the value before it.
void parse_tail(NodeLine& node) {
  std::string_view rest = node.tail;
  node.is_regular = rest.empty() || consume(rest, ", ");
  for (rest = trimmed(rest); !rest.empty();) {
    std::string_view item = take_item(rest, ", ");
    if (const auto key = take_key(item, node.is_regular)) {
      node.attributes.emplace_back(*key, item);
    } else if (node.attributes.empty()) {
      node.attributes.emplace_back("text", item);
      node.is_regular = false;
      // A node's own attributes follow a comma, or start with a key.
      if (!node.tail.starts_with(',')) node.has_other_text = true;
    } else {
      std::string_view& value = node.attributes.back().second;
      value = {value.begin(), item.end()};
    }
  }
}

std::string_view take_all_of(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

// A mangled C++ name such as `N5torch4lazy4CastE`, in which each part follows its length. False for
// any other form.
bool take_mangled_name(std::string_view& text) {
  std::string_view rest = text;
  if (!consume(rest, "N")) return false;
  while (const auto length = parse_number<std::size_t>(take_all_of(rest, kDigits)))
    rest.remove_prefix(std::min(*length, rest.size()));
  if (!consume(rest, "E")) return false;
  text = rest;
  return true;
}

// One or more numbers, as C++ streams print them: `1`, `-1e-05`, `2 2` or `0, inf`.
void take_numbers(std::string_view& text) {
  for (std::string_view rest = text; !rest.empty(); take_all_of(rest, ", ")) {
    take_all_of(rest, "-");
    if (consume(rest, "inf") || consume(rest, "nan")) {
      if (!rest.empty() && is_letter(rest[0]) && !is_capital(rest[0])) return;  // `inference`
    } else {
      if (take_all_of(rest, kDigits).empty()) return;
      if (consume(rest, ".")) take_all_of(rest, kDigits);
      if (consume(rest, "e-") || consume(rest, "e+")) take_all_of(rest, kDigits);
    }
    text = rest;
    if (!rest.starts_with(' ') && !rest.starts_with(',')) return;
  }
}

// A value may go on after a number or a bracket, as `0x1f`, `3x3` and `(1), (2)` do. A message
// starts with a capital, or has several words.
bool starts_like_message(std::string_view text) {
  if (text.empty() || text[0] == ',') return false;
  return is_capital(text[0]) || is_among(' ', text);
}

// What follows the end of a value, for the values whose form shows where they end. A plain word or
// a text has no such end, so for those it is empty.
std::string_view text_after_value(std::string_view key, std::string_view rest) {
  if (key == "ROOT" || key == "num_outputs") {
    take_all_of(rest, kDigits);
  } else if (key == "device") {  // `CPU0` or `TPU:0`
    rest.remove_prefix(std::min(rest.find_first_of("0123456789 "), rest.size()));
    take_all_of(rest, kDigits);
  } else if (key == "location") {  // `step@train.py:12`
    take_until(rest, ".py:");
    take_all_of(rest, kDigits);
  } else if (key == "NodeType") {
    if (!take_mangled_name(rest)) return {};
  } else if (key == "xla_shape" && !rest.starts_with('(')) {  // `f32[2]{0}`
    take_word(rest);
    if (!take_bracketed(rest, '[')) return {};
    take_bracketed(rest, '{');
  } else if (key == "name" || key == "scope" || key == "text") {
    return {};
  } else {
    const std::size_t size = rest.size();
    if (!take_bracketed(rest, '(') && !take_bracketed(rest, '[')) take_numbers(rest);
    if (rest.size() == size || !starts_like_message(rest)) return {};
  }
  return rest;
}

// Drops the first text that is no part of an attribute, and all that follows it.
void cut_off_other_text(NodeLine& node) {
  for (std::size_t i = 0; i < node.attributes.size(); ++i) {
    auto& [key, value] = node.attributes[i];
    const std::size_t extra = text_after_value(key, value).size();
    if (extra == 0) continue;
    value.remove_suffix(extra);
    node.tail = {node.tail.begin(), value.end()};
    node.attributes.resize(i + 1);
    node.has_other_text = true;
  }
}

}  // namespace

std::size_t NodeLine::find_start(std::string_view line) {
  for (std::size_t at = line.find('%'); at != std::string_view::npos; at = line.find('%', at + 1)) {
    const std::size_t end = line.find_first_not_of(kDigits, at + 1);
    if (end != std::string_view::npos && end > at + 1 && line.substr(end).starts_with(" = "))
      return at;
  }
  return std::string_view::npos;
}

std::optional<NodeLine> NodeLine::parse(std::string_view line) {
  NodeLine node;
  node.name = take_until(line, " = ");
  node.shape = take_item(line, " ");
  node.op = take_until(line, "(");
  if (node.op.empty() || node.op.find(' ') != std::string_view::npos ||
      line.find(')') == std::string_view::npos) {
    return std::nullopt;
  }
  for (std::string_view operands = take_until(line, ")"); !operands.empty();) {
    std::string_view operand = trimmed(take_until(operands, ","));
    const std::string_view name = take_until(operand, ".");
    const auto index = operand.empty() ? 0 : parse_number<std::size_t>(operand);
    if (!name.starts_with('%') || !index) return std::nullopt;
    node.operands.push_back({name, *index});
  }
  node.tail = line;
  parse_tail(node);
  cut_off_other_text(node);
  return node;
}

}  // namespace irlens::lazy
