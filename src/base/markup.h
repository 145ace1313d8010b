#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// Printable text as the content of an XML or HTML element, or of an attribute in double quotes.
void append_markup(std::string& out, std::string_view text);
std::string escaped_markup(std::string_view text);

}  // namespace irlens
