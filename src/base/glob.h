#pragma once

#include <string_view>

namespace irlens {

/// Whether the whole text matches a shell pattern with `*`, `?`, `[...]` and `\`, byte by byte.
/// It is `fnmatch`, which Windows lacks.
bool matches_glob(std::string_view pattern, std::string_view text);

}  // namespace irlens
