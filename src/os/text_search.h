#pragma once

#include <cstring>
#include <string_view>

namespace irlens {

/// Like `text.find(part) != npos`, but faster where the C library can, for whole files.
inline bool contains_bytes(std::string_view text, std::string_view part) {
#ifdef _WIN32
  return text.find(part) != std::string_view::npos;
#else
  return !text.empty() && ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
#endif
}

}  // namespace irlens
