#include "formats/support/scanner.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"

namespace irlens {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kOpening = "([{";
constexpr std::string_view kClosing = ")]}";

// These two run for every character of a text, so they avoid a search.
bool is_opening(char c) { return c == '(' || c == '[' || c == '{'; }
bool is_quote(char c, std::string_view quotes) {
  return (c == '"' || c == '\'') && is_among(c, quotes);
}

std::string_view take_line(std::string_view& text) {
  std::string_view line = take_until(text, "\n");
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// The index of the quote that ends the string, or one past the text.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != text[start]) at += text[at] == '\\' ? 2 : 1;
  return at;
}

std::size_t end_of_bracket(std::string_view text, std::size_t start, std::string_view quotes) {
  const char closing = kClosing[kOpening.find(text[start])];
  for (std::size_t at = start, depth = 0; at < text.size(); ++at) {
    if (text[at] == text[start]) {
      ++depth;
    } else if (text[at] == closing) {
      if (--depth == 0) return at;
    } else if (is_quote(text[at], quotes)) {
      at = end_of_string(text, at);
    }
  }
  return text.size();
}

char take_escaped(std::string_view& text) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v";
  const bool is_hexadecimal = text[0] == 'x';
  const std::string_view digits = is_hexadecimal ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hexadecimal ? 16 : 8);
  const char letter = text[0];
  text.remove_prefix(error == std::errc() ? static_cast<std::size_t>(end - text.data()) : 1);
  if (error == std::errc()) return static_cast<char>(code);
  return is_among(letter, kLetters) ? kMeanings[kLetters.find(letter)] : letter;
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_line(text));
  return lines;
}

std::size_t find_outside_brackets(std::string_view text, std::string_view wanted,
                                  std::string_view quotes) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted.front() && text.substr(at).starts_with(wanted)) return at;
    if (is_opening(text[at])) {
      at = end_of_bracket(text, at, quotes);
    } else if (is_quote(text[at], quotes)) {
      at = end_of_string(text, at);
    }
  }
  return kNowhere;
}

std::string_view take_item(std::string_view& text, std::string_view separator,
                           std::string_view quotes) {
  const std::string_view item = text.substr(0, find_outside_brackets(text, separator, quotes));
  text.remove_prefix(std::min(text.size(), item.size() + separator.size()));
  return item;
}

std::vector<std::string_view> items_of(std::string_view text, std::string_view separator,
                                       std::string_view quotes) {
  std::vector<std::string_view> items;
  while (!trimmed(text).empty()) items.push_back(trimmed(take_item(text, separator, quotes)));
  return items;
}

std::optional<std::string_view> take_bracketed(std::string_view& text, char opening,
                                               std::string_view quotes) {
  if (!text.starts_with(opening)) return std::nullopt;
  const std::size_t end = end_of_bracket(text, 0, quotes);
  if (end == text.size()) return std::nullopt;
  const std::string_view content = text.substr(1, end - 1);
  text.remove_prefix(end + 1);
  return content;
}

std::optional<std::string_view> inside(std::string_view text, char opening,
                                       std::string_view quotes) {
  const auto content = take_bracketed(text, opening, quotes);
  return text.empty() ? content : std::nullopt;
}

std::string_view take_word(std::string_view& text, std::string_view also) {
  const auto end = std::ranges::find_if_not(
      text, [also](char c) { return is_identifier_char(c) || !is_ascii(c) || is_among(c, also); });
  const std::string_view word(text.begin(), end);
  text.remove_prefix(word.size());
  return word;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void skip_string(std::string_view& text) {
  text.remove_prefix(std::min(end_of_string(text, 0) + 1, text.size()));
}

std::optional<std::string> unquoted(std::string_view text) {
  if (text.empty() || !is_among(text[0], "\"'") || end_of_string(text, 0) != text.size() - 1)
    return std::nullopt;
  std::string content;
  for (text = text.substr(1, text.size() - 2); !text.empty();) {
    content += take_until(text, "\\");
    if (!text.empty()) content += take_escaped(text);
  }
  return content;
}

void BracketBalance::add(std::string_view text) {
  for (std::size_t at = 0; at < text.size() && !is_overclosed(); ++at) {
    const char c = text[at];
    if (quote_ != 0) {
      if (c == '\\') ++at;
      if (c == quote_) quote_ = 0;
    } else if (is_opening(c)) {
      ++depth_;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth_;
    } else if (is_quote(c, quotes_)) {
      quote_ = c;
    }
  }
}

}  // namespace irlens
