#pragma once

#include <optional>
#include <string_view>

namespace irlens {

/// Removes a decimal number, `inf` or `nan` from the start of the text, whatever the locale. Empty
/// if the text starts with none. A number too large for a double is infinite, as in Python.
std::optional<double> take_real(std::string_view& text);

/// The same, but empty unless the number is the whole text.
std::optional<double> parse_real(std::string_view text);

}  // namespace irlens
