#pragma once

// Since fmt 11, core.h is all of it.
#if __has_include(<fmt/base.h>)
#include <fmt/base.h>
#else
#include <fmt/core.h>
#endif

#include <string>

namespace irlens {

/// fmt is compiled here once, as it would otherwise be most of every file's build time.
std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Args>
std::string formatted(fmt::format_string<const Args&...> pattern, const Args&... args) {
#if FMT_VERSION >= 100000
  return format_arguments(pattern.get(), fmt::make_format_args(args...));
#else
  return format_arguments(pattern, fmt::make_format_args(args...));
#endif
}

}  // namespace irlens
