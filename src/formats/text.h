#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What the readers of text share.
namespace irlens {

/// Text in UTF-8, UTF-16 or UTF-32, without its byte-order mark.
std::string to_utf8(std::string_view bytes);

/// Judges by the first lines.
bool is_text(std::string_view bytes);

/// Each line without its end.
std::vector<std::string_view> lines_of(std::string_view text);

/// Like `find`, but passes over all that is in brackets. Inside one kind of bracket the other kinds
/// mean nothing, and quotes never do.
std::size_t find_outside_brackets(std::string_view text, std::string_view wanted);

/// Like `take_until`, with the same rule.
std::string_view take_item(std::string_view& text, std::string_view separator);

/// Removes the prefix if it is there.
bool consume(std::string_view& text, std::string_view prefix);

}  // namespace irlens
