#pragma once

#include <fmt/core.h>

#include <string>

namespace irlens {

/// fmt is compiled here once, as it would otherwise be most of every file's build time.
std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... args) {
  return format_arguments(pattern, fmt::make_format_args(args...));
}

}  // namespace irlens
