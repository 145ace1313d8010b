#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace irlens {

/// Appends strings, characters and integers.
template <class... Parts>
void append(std::string& out, const Parts&... parts) {
  const auto append_one = [&out]<class Part>(const Part& part) {
    if constexpr (std::integral<Part> && !std::same_as<Part, char>) {
      char digits[24];
      out.append(digits, std::to_chars(digits, digits + sizeof digits, part).ptr - digits);
    } else {
      out += part;
    }
  };
  (append_one(parts), ...);
}

/// One argument of `concat`. Most calls of that build messages, so it passes its arguments on in
/// this form: inlining each call would only slow the build.
class TextPiece {
 public:
  TextPiece(std::string_view text) : text_(text.data()), size_or_number_(text.size()) {}
  TextPiece(const std::string& text) : TextPiece(std::string_view(text)) {}
  TextPiece(const char* text) : TextPiece(std::string_view(text)) {}
  TextPiece(const char& character) : text_(&character), size_or_number_(1) {}
  template <std::integral Integer>
  TextPiece(Integer number)
      : size_or_number_(static_cast<std::uint64_t>(number)),
        kind_(std::is_signed_v<Integer> ? Kind::signed_number : Kind::unsigned_number) {}
  // These would otherwise convert to a character.
  TextPiece(bool) = delete;
  TextPiece(double) = delete;

  void append_to(std::string& out) const;

 private:
  enum class Kind : std::uint8_t { text, signed_number, unsigned_number };

  const char* text_ = nullptr;
  std::uint64_t size_or_number_;
  Kind kind_ = Kind::text;
};

std::string concat_pieces(std::initializer_list<TextPiece> pieces);

template <class... Parts>
std::string concat(const Parts&... parts) {
  return concat_pieces({TextPiece(parts)...});
}

/// Calls `append_item` for each item, and appends the separator in between.
template <class Items, class AppendItem>
void append_joined(std::string& out, const Items& items, std::string_view separator,
                   AppendItem append_item) {
  bool first = true;
  for (const auto& item : items) {
    if (!first) out += separator;
    first = false;
    append_item(item);
  }
}

/// The lowest `count` bytes of a number, little-endian.
inline void append_low_bytes(std::string& out, std::uint64_t bits, std::size_t count) {
  out.append(reinterpret_cast<const char*>(&bits), count);
}

std::string join(const std::vector<std::string>& items, std::string_view separator);

/// The same, but `a, b and 3 more` past the limit.
std::string join_some(const std::vector<std::string>& items, std::size_t limit);

/// Removes and returns what precedes the first separator, or everything if there is none.
std::string_view take_until(std::string_view& text, std::string_view separator);

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);

/// Empty unless the whole text is one decimal number that fits.
template <std::integral T>
std::optional<T> parse_number(std::string_view text) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// `1,234,567`
std::string with_commas(std::uint64_t number);
/// `1 node`, `2,048 nodes`
std::string counted(std::uint64_t count, std::string_view noun);
/// `812`, `25.6 M`, `4.09 G`
std::string human_count(std::uint64_t count);
/// `812 B`, `97.5 MiB`
std::string human_bytes(std::uint64_t bytes);

}  // namespace irlens
