#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// Text in UTF-8, UTF-16 or UTF-32, without its byte-order mark.
std::string to_utf8(std::string_view bytes);

/// Judges by the first lines.
bool is_text(std::string_view bytes);

/// Without the sequences that colour a terminal.
std::string without_colours(std::string text);

}  // namespace irlens
