#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Helpers that split a line of a text format into tokens.
namespace irlens {

/// Each line without its end.
std::vector<std::string_view> lines_of(std::string_view text);

/// Like `find`, but skips text in brackets and in the given kinds of quote. Inside a bracket, only
/// brackets of the same kind are counted.
std::size_t find_outside_brackets(std::string_view text, std::string_view wanted,
                                  std::string_view quotes = {});

/// Like `take_until`, but ignores separators in brackets and quotes.
std::string_view take_item(std::string_view& text, std::string_view separator,
                           std::string_view quotes = {});

/// Splits the text with `take_item`, and trims each item. A trailing separator adds no item.
std::vector<std::string_view> items_of(std::string_view text, std::string_view separator,
                                       std::string_view quotes = {});

/// Removes the bracket that the text starts with, and returns what is in it. Empty if it starts
/// with another character or is never closed.
std::optional<std::string_view> take_bracketed(std::string_view& text, char opening,
                                               std::string_view quotes = {});

/// What is in the bracket, if that is the whole text.
std::optional<std::string_view> inside(std::string_view text, char opening,
                                       std::string_view quotes = {});

/// Removes letters, digits, underscores, bytes beyond ASCII, and the given characters.
std::string_view take_word(std::string_view& text, std::string_view also = {});

/// Removes the prefix if it is there.
bool consume(std::string_view& text, std::string_view prefix);

/// Removes the string that the text starts with, quotes and all.
void skip_string(std::string_view& text);

/// The value of a string literal in single or double quotes, with C's escapes. Empty for any other
/// text.
std::optional<std::string> unquoted(std::string_view text);

/// Tracks open brackets and strings through a statement of several lines.
class BracketBalance {
 public:
  explicit BracketBalance(std::string_view quotes = "\"") : quotes_(quotes) {}
  void add(std::string_view text);
  bool is_open() const { return depth_ > 0 || quote_ != 0; }
  bool is_overclosed() const { return depth_ < 0; }

 private:
  std::string_view quotes_;
  std::ptrdiff_t depth_ = 0;
  char quote_ = 0;  // The quote character of the string that is still open, or 0.
};

}  // namespace irlens
