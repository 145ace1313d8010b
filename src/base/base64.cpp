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
  text = text.substr(0, text.find_last_not_of('=') + 1);
  std::string bytes((text.size() + 3) / 4 * 3, '\0');
  unsigned all_digits = 0;
  char* out = bytes.data();
  const auto decode_group = [&](const char* group) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < 4; ++i) {
      const unsigned digit = kDigitValues[static_cast<unsigned char>(group[i])];
      all_digits |= digit;
      bits = bits << 6U | digit;
    }
    for (const unsigned shift : {16U, 8U, 0U}) *out++ = static_cast<char>(bits >> shift);
  };
  std::size_t at = 0;
  for (; at + 4 <= text.size(); at += 4) decode_group(&text[at]);
  if (at < text.size()) decode_group((std::string(text.substr(at)) + "AAA").data());
  if ((all_digits & kNoDigit) != 0) return std::nullopt;
  bytes.resize(text.size() * 3 / 4);
  return bytes;
}

}  // namespace irlens
