#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Filters for free text, which may hold anything: messages, tracebacks, doc strings and what
// backends print.
namespace irlens::share {

/// More numbers than this in a row are data.
constexpr std::size_t kFewNumbers = 4;

bool is_binary(std::string_view text);

/// Whether it has a number such as `0.731`, which is no size, version or part of a name.
bool holds_fraction(std::string_view text);

/// Leaves out printed tensors: more than kFewNumbers real numbers in a row, more than
/// `max_integers` numbers of any kind, and long Base64 or hexadecimal. Nothing if there are none.
std::optional<std::string> without_data(std::string_view text, std::size_t max_integers);

/// The start of a message, for as long as it reads as a plain sentence and not as code or data.
/// Numbers are left out too, except integers if `keeps_integers` is set.
std::string leading_sentence(std::string_view message, bool keeps_integers);

/// The plain start of an error's first line, and of each `caused by` line.
std::string redacted_error(std::string_view error);

/// Only the lines of a Python traceback that name a file, a line and a function.
std::string redacted_traceback(std::string_view traceback);

}  // namespace irlens::share
