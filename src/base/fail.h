#pragma once

#include "base/format.h"
#include "irlens/error.h"

namespace irlens {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<const Args&...> pattern, const Args&... args) {
  throw Error(formatted<Args...>(pattern, args...));
}

}  // namespace irlens
