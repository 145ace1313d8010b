#pragma once

#include <cstdint>
#include <string_view>

namespace irlens {

/// FNV-1a. Unlike std::hash, it is the same on every system, so output may depend on it.
constexpr std::uint64_t stable_hash(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return hash;
}

}  // namespace irlens
