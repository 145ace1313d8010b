#include "formats/mlir/aliases.h"

#include "base/format.h"
#include "base/stable_hash.h"
#include "formats/mlir/tokens.h"
#include "model/nesting.h"

namespace irlens::mlir {

std::string_view Aliases::resolved(std::string_view text) const {
  for (unsigned depth = 0; depth < kMaxNesting && (text.starts_with('#') || text.starts_with('!'));
       ++depth) {
    const auto found = document_.aliases.find(text);
    if (found == document_.aliases.end()) break;
    text = found->second;
  }
  return text;
}

// Aliases of aliases could double in size at each step. A hash still shows a change.
const std::string& Aliases::expansion_of(std::string_view name, std::string_view value,
                                         unsigned depth) {
  constexpr std::size_t kLongest = 2048;
  constexpr std::size_t kKept = 64;
  const auto [entry, is_new] = expansions_.try_emplace(name, name);
  std::string& kept = entry->second;
  if (!is_new || depth >= kMaxNesting) return kept;
  const std::string whole = expanded(value, depth + 1);
  return kept = whole.size() <= kLongest
                    ? whole
                    : formatted("{}…{:x}", whole.substr(0, kKept), stable_hash(whole));
}

std::string Aliases::expanded(std::string_view text, unsigned depth) {
  std::string out;
  while (!text.empty()) {
    const std::size_t size = text.size();
    skip_space(text);
    if (text.empty()) break;
    const char c = text[0];
    if (text.size() < size && !out.empty() &&
        std::string_view("([{<").find(out.back()) == std::string_view::npos &&
        std::string_view(")]}>,").find(c) == std::string_view::npos)
      out += ' ';
    if (c == '"' || c == '%') {
      const std::string_view token = take_token(text);
      out += c == '"' ? token : "%";
    } else if (c == '#' || c == '!') {
      const std::string_view name = peek_token(text.substr(0, text.find_first_of("< \n,")));
      const auto found = document_.aliases.find(name);
      out += found == document_.aliases.end() ? name : expansion_of(name, found->second, depth);
      text.remove_prefix(name.size());
    } else {
      out += c;
      text.remove_prefix(1);
    }
  }
  return out;
}

}  // namespace irlens::mlir
