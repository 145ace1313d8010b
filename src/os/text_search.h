#pragma once

#include <string>
#include <string_view>

// Searches that the system's C library has and standard C++ lacks.
namespace irlens {

/// Whether the whole text matches a shell pattern with `*`, `?` and `[...]`.
bool matches_glob(const std::string& pattern, std::string_view text);

/// Like `text.find(part) != npos`, but in linear time, for searches through whole files.
bool contains_bytes(std::string_view text, std::string_view part);

}  // namespace irlens
