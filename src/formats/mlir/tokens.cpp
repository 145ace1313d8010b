#include "formats/mlir/tokens.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "base/format.h"
#include "base/strings.h"

namespace irlens::mlir {
namespace {

constexpr auto kInName = [] {
  std::array<bool, 256> table{};
  for (const char c :
       std::string_view("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$."))
    table[static_cast<unsigned char>(c)] = true;
  return table;
}();

constexpr auto kMattersInGroup = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("()[]{}<>\"/")) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

bool is_in_name(char c) { return kInName[static_cast<unsigned char>(c)]; }

std::size_t end_of_string(std::string_view text, std::size_t opening) {
  for (std::size_t at = opening + 1; (at = text.find('"', at)) != std::string_view::npos; ++at) {
    std::size_t backslashes = 0;
    while (text[at - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return at + 1;
  }
  return text.size();
}

// `<` and `>` are also comparisons and parts of arrows. So the other brackets close them.
std::size_t end_of_group(std::string_view text, std::size_t at) {
  std::string open;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (!kMattersInGroup[static_cast<unsigned char>(c)]) continue;
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (c == '"') {
      at = end_of_string(text, at) - 1;
    } else if (c == '/') {
      if (next == '/') at = std::min(text.find('\n', at), text.size());
    } else if (c == '(' || c == '[' || c == '{' || (c == '<' && (next != '=' || open.empty()))) {
      open += c;
    } else if (c == '>') {
      if (open.back() == '<' && text[at - 1] != '-') open.pop_back();
    } else if (c != '<') {
      const std::size_t match = open.find_last_not_of('<');
      if (match == std::string::npos) return at;
      open.resize(match);
    }
    if (open.empty()) return at + 1;
  }
  return text.size();
}

std::size_t end_of_name(std::string_view text, std::size_t at, bool allows_dashes) {
  while (at < text.size() && (is_in_name(text[at]) || (allows_dashes && text[at] == '-' &&
                                                       !text.substr(at).starts_with("->"))))
    ++at;
  return at;
}

std::size_t end_of_token(std::string_view text) {
  const char first = text[0];
  if (first == '(' || first == '[' || first == '{' || (first == '<' && !text.starts_with("<=")))
    return end_of_group(text, 0);
  if (first == '"') return end_of_string(text, 0);
  if (text.starts_with("->") || text.starts_with("=>") || text.starts_with("==") ||
      text.starts_with("::"))
    return 2;
  if (text.starts_with("@\"")) return end_of_string(text, 1);
  const bool has_sigil =
      first == '%' || first == '^' || first == '@' || first == '#' || first == '!';
  const bool is_number = (first >= '0' && first <= '9') ||
                         (first == '-' && text.size() > 1 && text[1] >= '0' && text[1] <= '9');
  if (!has_sigil && !is_number && !is_in_name(first)) return 1;
  std::size_t end = end_of_name(text, 1, has_sigil);
  if (end == text.size()) return end;
  if (first == '%') return text[end] == '#' ? end_of_name(text, end + 1, false) : end;
  if (is_number && (text[end - 1] | 0x20) == 'e' && (text[end] == '+' || text[end] == '-'))
    return end_of_name(text, end + 1, false);
  return text[end] == '<' && !is_number ? end_of_group(text, end) : end;
}

}  // namespace

bool skip_space(std::string_view& text) {
  bool has_line_end = false;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '/' && text.substr(at).starts_with("//")) {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '\n') {
      has_line_end = true;
    } else if (c != ' ' && c != '\t' && c != '\r') {
      break;
    }
  }
  text.remove_prefix(at);
  return has_line_end;
}

std::string_view take_token(std::string_view& text) {
  skip_space(text);
  const std::string_view token = text.substr(0, text.empty() ? 0 : end_of_token(text));
  text.remove_prefix(token.size());
  return token;
}

std::string_view peek_token(std::string_view text) { return take_token(text); }

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (std::string_view token; !(token = take_token(text)).empty();) tokens.push_back(token);
  return tokens;
}

std::string_view head_of(std::string_view token) {
  // find_first_of calls memchr for each character.
  return {token.begin(), std::ranges::find_if(token, [](char c) {
            return c == '<' || c == '(' || c == '[' || c == '{';
          })};
}

std::string_view contents_of(std::string_view token) {
  token.remove_prefix(head_of(token).size());
  return token.size() < 2 ? token.substr(0, 0) : token.substr(1, token.size() - 2);
}

std::vector<std::string_view> comma_separated(std::string_view text) {
  std::vector<std::string_view> items;
  bool starts_item = true;
  for (std::string_view token; !(token = take_token(text)).empty();) {
    if (token == ",") {
      starts_item = true;
    } else if (std::exchange(starts_item, false)) {
      items.push_back(token);
    } else {
      items.back() = spanning(items.back(), token);
    }
  }
  return items;
}

bool is_operator_name(std::string_view token) {
  return is_word(token) && token.back() != '.' &&
         head_of(token).find('.') != std::string_view::npos;
}

std::string string_value(std::string_view token) {
  if (token.starts_with('@')) token.remove_prefix(1);
  if (token.size() < 2 || !token.starts_with('"')) return std::string(token);
  std::string value;
  for (std::size_t at = 1; at + 1 < token.size(); ++at) {
    unsigned char byte = 0;
    if (token[at] != '\\') {
      value += token[at];
    } else if (at + 3 < token.size() &&
               std::from_chars(&token[at + 1], &token[at + 3], byte, 16).ptr == &token[at + 3]) {
      value += static_cast<char>(byte);
      at += 2;
    } else {
      ++at;
      value += token[at] == 'n' ? '\n' : token[at] == 't' ? '\t' : token[at];
    }
  }
  return value;
}

std::string string_literal(std::string_view value) {
  std::string text = "\"";
  for (const char c : value) {
    if (c == '"' || c == '\\' || c < ' ' || c > '~') {
      text += formatted("\\{:02X}", static_cast<unsigned char>(c));
    } else {
      text += c;
    }
  }
  return text + '"';
}

}  // namespace irlens::mlir
