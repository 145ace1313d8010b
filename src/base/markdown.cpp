#include "base/markdown.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"

namespace irlens {
namespace {

// More backticks than the text has in a row.
std::string fence_for(std::string_view text, std::size_t least) {
  for (std::size_t run = 0; const char c : text) {
    run = c == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  return std::string(least, '`');  // NOLINT(modernize-return-braced-init-list)
}

}  // namespace

std::string markdown_code(std::string_view text) {
  const std::string fence = fence_for(text, 1);
  const std::string_view space = fence.size() > 1 || text.empty() ? " " : "";
  return concat(fence, space, printable(text), space, fence);
}

std::string markdown_report(std::string_view heading, std::string_view lines) {
  constexpr std::size_t kMostBytes = 60'000;
  const std::string_view shown =
      lines.size() <= kMostBytes ? lines : lines.substr(0, lines.rfind('\n', kMostBytes) + 1);
  const std::string fence = fence_for(shown, 3);
  std::string out = concat(heading, "\n\n", fence, "text\n", shown,
                           shown.ends_with('\n') ? "" : "\n", fence, "\n\n");
  if (shown.size() < lines.size())
    append(out,
           "Left out: ", counted(std::ranges::count(lines.substr(shown.size()), '\n'), "more line"),
           ".\n\n");
  return out;
}

}  // namespace irlens
