#include "os/text_search.h"

#include <fnmatch.h>

#include <cstring>

namespace irlens {

bool matches_glob(const std::string& pattern, std::string_view text) {
  return ::fnmatch(pattern.c_str(), std::string(text).c_str(), 0) == 0;
}

bool contains_bytes(std::string_view text, std::string_view part) {
  return !text.empty() && ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr;
}

}  // namespace irlens
