#pragma once

#include <algorithm>
#include <string_view>

// Classes of ASCII characters. Unlike <cctype>, these take a plain char and ignore the locale.
namespace irlens {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_identifier_char(char c) { return is_alphanumeric(c) || c == '_'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

constexpr bool is_among(char c, std::string_view characters) {
  return std::ranges::find(characters, c) != characters.end();
}

}  // namespace irlens
