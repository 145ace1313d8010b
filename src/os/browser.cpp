#include "os/browser.h"

#include <cctype>
#include <string>
#include <vector>

#include "base/strings.h"
#include "os/environment.h"
#include "os/process.h"

namespace irlens {
namespace {

using Words = std::vector<std::string>;

// Paths on Windows have colons and backslashes of their own.
constexpr bool kIsWindows = std::filesystem::path::preferred_separator == '\\';
constexpr std::string_view kBetweenCommands = kIsWindows ? ";" : ":";

// Removes one command from the list, with the colon after it. The colon in a URL does not count.
Words take_command(std::string_view& list) {
  Words words;
  bool is_in_word = false;
  char quote = 0;
  while (!list.empty()) {
    char c = list.front();
    list.remove_prefix(1);
    if (quote == 0 && c == kBetweenCommands[0] && !list.starts_with("//")) break;
    const bool is_blank = quote == 0 && (c == ' ' || c == '\t');
    if (!is_blank && !is_in_word) words.emplace_back();
    is_in_word = !is_blank;
    if (is_blank) continue;
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    if (c == '\\' && !kIsWindows && !list.empty() &&
        (quote == 0 ||
         (quote == '"' && std::string_view("\"\\$`").find(list[0]) != std::string_view::npos))) {
      c = list.front();
      list.remove_prefix(1);
    }
    words.back() += c;
  }
  return words;
}

std::string percent_encoded(std::string_view path) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string encoded;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 128 && std::isalnum(byte) != 0) || c == '/' || c == '.' || c == '-' || c == '_') {
      encoded += c;
    } else {
      append(encoded, '%', kDigits[byte / 16], kDigits[byte % 16]);
    }
  }
  return encoded;
}

// A longer word around %s may be a script, as after `sh -c`. There, a path with any character that
// a shell could act on is given as a URL.
Words with_page(Words words, const std::string& page) {
  const std::string encoded = percent_encoded(page);
  bool has_page = false;
  for (std::string& word : words) {
    std::string filled;
    for (std::size_t i = 0; i < word.size(); ++i) {
      const std::string_view pair = std::string_view(word).substr(i, 2);
      if (pair == "%s" || pair == "%%") ++i;
      if (pair != "%s") {
        filled += word[i];
        continue;
      }
      has_page = true;
      if (word != "%s" && encoded != page && !filled.ends_with("file://")) filled += "file://";
      filled += word == "%s" ? page : encoded;
    }
    word = filled;
  }
  if (!has_page) words.push_back(page);
  return words;
}

}  // namespace

bool open_in_chosen_browser(const std::filesystem::path& page) {
  const std::string path = std::filesystem::absolute(page).string();
  for (std::string_view list = environment("BROWSER"); !list.empty();) {
    // A program's path is often given unquoted, with spaces in it.
    std::string_view rest = list;
    if (launch_program({std::string(take_until(rest, kBetweenCommands)), path})) return true;
    const Words words = take_command(list);
    if (!words.empty() && launch_program(with_page(words, path))) return true;
  }
  return false;
}

bool open_in_browser(const std::filesystem::path& page) {
  return open_in_chosen_browser(page) || open_with_default_program(page);
}

}  // namespace irlens
