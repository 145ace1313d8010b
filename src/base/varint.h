#pragma once

#include <cstdint>
#include <string>

namespace irlens {

/// Seven bits to a byte, lowest first, as protobuf and LEB128 have it.
inline void append_varint(std::string& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7U) out += static_cast<char>(value | 0x80U);
  out += static_cast<char>(value);
}

}  // namespace irlens
