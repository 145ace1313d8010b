#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the readers of text share: the pieces of a line.
namespace irlens {

/// Each line without its end.
std::vector<std::string_view> lines_of(std::string_view text);

/// Like `find`, but passes over all that is in brackets or in the given kinds of quote. Inside one
/// kind of bracket the other kinds mean nothing.
std::size_t find_outside_brackets(std::string_view text, std::string_view wanted,
                                  std::string_view quotes = {});

/// Like `take_until`, with the same rule.
std::string_view take_item(std::string_view& text, std::string_view separator,
                           std::string_view quotes = {});

/// All items, trimmed. There is none after a last separator.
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

/// What a string in either kind of quote says, with the escapes of C. Empty for any other text.
std::optional<std::string> unquoted(std::string_view text);

/// Follows brackets and strings through a statement of several lines.
class Balance {
 public:
  explicit Balance(std::string_view quotes = "\"") : quotes_(quotes) {}
  void add(std::string_view text);
  bool is_open() const { return depth_ > 0 || quote_ != 0; }
  bool is_overclosed() const { return depth_ < 0; }

 private:
  std::string_view quotes_;
  std::ptrdiff_t depth_ = 0;
  char quote_ = 0;  // That of a string which is still open.
};

}  // namespace irlens
