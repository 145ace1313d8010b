#include "base/markup.h"

#include <algorithm>

namespace irlens {

void append_markup(std::string& out, std::string_view text) {
  const auto is_markup = [](char c) { return c == '<' || c == '>' || c == '&' || c == '"'; };
  for (const char* at = text.begin(); at != text.end();) {
    const char* markup = std::find_if(at, text.end(), is_markup);
    out.append(at, markup);
    if (markup == text.end()) return;
    out += *markup == '&' ? "&amp;" : *markup == '"' ? "&quot;" : *markup == '<' ? "&lt;" : "&gt;";
    at = markup + 1;
  }
}

std::string escaped_markup(std::string_view text) {
  std::string out;
  append_markup(out, text);
  return out;
}

}  // namespace irlens
