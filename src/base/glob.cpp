#include "base/glob.h"

#include <cwctype>
#include <optional>
#include <string>

namespace irlens {
namespace {

unsigned char take_literal(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  const auto byte = static_cast<unsigned char>(pattern[0]);
  pattern.remove_prefix(1);
  return byte;
}

// Takes a set such as `[!a-z_]`. Empty, with nothing taken, if its bracket is never closed.
std::optional<bool> take_set(std::string_view& pattern, unsigned char byte) {
  std::string_view rest = pattern.substr(1);
  const bool is_negated = rest.starts_with('!') || rest.starts_with('^');
  rest.remove_prefix(is_negated ? 1 : 0);
  bool is_member = false;
  for (bool is_first = true; !rest.empty() && (is_first || rest[0] != ']'); is_first = false) {
    if (const std::size_t end = rest.starts_with("[:") ? rest.find(":]", 2) : rest.npos;
        end != rest.npos) {
      const std::wctype_t kind = std::wctype(std::string(rest.substr(2, end - 2)).c_str());
      is_member = is_member || (byte < 0x80 && std::iswctype(byte, kind) != 0);
      rest.remove_prefix(end + 2);
      continue;
    }
    const unsigned char low = take_literal(rest);
    const bool is_range = rest.size() > 1 && rest[0] == '-' && rest[1] != ']';
    rest.remove_prefix(is_range ? 1 : 0);
    const unsigned char high = is_range ? take_literal(rest) : low;
    is_member = is_member || (low <= byte && byte <= high);
  }
  if (rest.empty()) return std::nullopt;
  pattern = rest.substr(1);
  return is_member != is_negated;
}

bool take_match(std::string_view& pattern, unsigned char byte) {
  if (pattern.empty() || pattern == "\\") return false;
  if (pattern[0] == '[') {
    if (const std::optional<bool> is_member = take_set(pattern, byte)) return *is_member;
  }
  const bool is_any = pattern[0] == '?';
  return take_literal(pattern) == byte || is_any;
}

}  // namespace

bool matches_glob(std::string_view pattern, std::string_view text) {
  // After a mismatch, only the last star has to take more.
  std::optional<std::string_view> after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      after_star = pattern = pattern.substr(1);
      text_after_star = text;
    } else if (take_match(pattern, static_cast<unsigned char>(text[0]))) {
      text.remove_prefix(1);
    } else if (after_star) {
      pattern = *after_star;
      text = text_after_star = text_after_star.substr(1);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace irlens
