#pragma once

#include <string>
#include <string_view>

namespace irlens {

/// Any text as code inside a line, where no markup or mention has an effect.
std::string markdown_code(std::string_view text);

/// A line of Markdown, and below it printable lines as a block of code. Lines that would not fit
/// into a comment on GitHub are left out, and counted.
std::string markdown_report(std::string_view heading, std::string_view lines);

}  // namespace irlens
