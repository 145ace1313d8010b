#include "base/markup.h"

#include <algorithm>

namespace irlens {

void append_markup(std::string& out, std::string_view text) {
  const auto is_markup = [](char c) { return c == '<' || c == '>' || c == '&' || c == '"'; };
  while (!text.empty()) {
    const auto plain =
        static_cast<std::size_t>(std::ranges::find_if(text, is_markup) - text.begin());
    out += text.substr(0, plain);
    if (plain == text.size()) return;
    const char markup = text[plain];
    out += markup == '&' ? "&amp;" : markup == '"' ? "&quot;" : markup == '<' ? "&lt;" : "&gt;";
    text.remove_prefix(plain + 1);
  }
}

std::string escaped_markup(std::string_view text) {
  std::string out;
  append_markup(out, text);
  return out;
}

}  // namespace irlens
