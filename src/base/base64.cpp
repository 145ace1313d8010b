// Base64 as in RFC 4648. No library that Debian packages serves: Abseil's archives cannot be linked
// into the Python extension, and the cryptographic libraries decode two to four times more slowly.
#include "base/base64.h"

#include <array>

namespace irlens {
namespace {

constexpr std::string_view kAlphabet =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr unsigned char kNoDigit = 64;

constexpr auto kDigitValues = [] {
  std::array<unsigned char, 256> values{};
  values.fill(kNoDigit);
  for (unsigned char i = 0; i < kNoDigit; ++i) values[static_cast<unsigned char>(kAlphabet[i])] = i;
  return values;
}();

}  // namespace

std::string to_base64(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() / 3 * 4 + 4);
  unsigned pending = 0;
  unsigned count = 0;
  for (const char byte : bytes) {
    pending = pending << 8U | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6;) text += kAlphabet[pending >> (count -= 6) & 63U];
  }
  if (count > 0) text += kAlphabet[pending << (6 - count) & 63U];
  text.append((4 - text.size() % 4) % 4, '=');
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes;
  bytes.reserve(text.size() / 4 * 3);
  unsigned pending = 0;
  unsigned count = 0;
  for (const char c : text.substr(0, text.find_last_not_of('=') + 1)) {
    const unsigned digit = kDigitValues[static_cast<unsigned char>(c)];
    if (digit == kNoDigit) return std::nullopt;
    pending = pending << 6U | digit;
    count += 6;
    if (count >= 8) bytes += static_cast<char>(pending >> (count -= 8));
  }
  return bytes;
}

}  // namespace irlens
