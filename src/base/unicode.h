#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace irlens {

struct CodePoint {
  char32_t value = 0;  ///< The byte itself where it is not valid.
  std::size_t length = 1;
  bool valid = true;
};

/// The first character of a non-empty string.
CodePoint decode_utf8(std::string_view text);
bool is_utf8(std::string_view text);

/// As Python's `str.isprintable`: false for controls, format characters, private use, unassigned
/// code points, and every space but U+0020.
bool is_printable(char32_t code);
/// How many columns a terminal gives it: 0 for a combining mark, 2 for a wide character, else 1.
int character_width(char32_t code);
std::size_t display_width(std::string_view text);

/// `\n`, `\x1b`, `\u202e`: as Python spells a character that it does not print.
void append_escape(std::string& out, char32_t code);

/// Spells out everything unprintable and every invalid byte, so the text is one harmless line.
void append_printable(std::string& out, std::string_view text);
std::string printable(std::string_view text);

/// Spells out invalid bytes, and with `controls_too` all that is unprintable but newlines and tabs.
std::string escaped_lines(std::string_view text, bool controls_too = true);

/// Printable and in double quotes, with quotes and backslashes escaped.
std::string in_quotes(std::string_view text);

/// At most `limit` characters, with an ellipsis for the middle.
std::string shortened(std::string_view text, std::size_t limit);

}  // namespace irlens
