#include "formats/lazy/node_line.h"

#include <algorithm>
#include <cctype>

#include "base/strings.h"
#include "formats/support/scanner.h"

namespace irlens::lazy {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Removes `key=`, or `key = ` or `key: ` as some builds write.
std::optional<std::string_view> take_key(std::string_view& text, bool& is_regular) {
  const auto* end =
      std::ranges::find_if(text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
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

// What has no key belongs to the value before it.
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
    } else {
      std::string_view& value = node.attributes.back().second;
      value = {value.begin(), item.end()};
    }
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
  return node;
}

}  // namespace irlens::lazy
