#include "formats/support/python_trace.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/strings.h"

namespace irlens {
namespace {

std::optional<Frame> traceback_frame(std::string_view line) {
  constexpr std::string_view kStart = "File \"";
  if (!line.starts_with(kStart)) return std::nullopt;
  line.remove_prefix(kStart.size());
  const auto file = take_until(line, "\", line ");
  const auto number = parse_number<std::uint32_t>(take_until(line, ", in "));
  if (!number) return std::nullopt;
  return Frame{file, *number, line, {}};
}

std::optional<Frame> torchscript_frame(std::string_view line) {
  const auto location = take_until(line, "): ");
  const auto open = location.rfind('(');
  if (open == std::string_view::npos) return std::nullopt;
  const auto number = parse_number<std::uint32_t>(location.substr(open + 1));
  if (!number) return std::nullopt;
  return Frame{location.substr(0, open), *number, line, {}};
}

std::vector<Frame> parse_frames(std::string_view text) {
  std::vector<Frame> frames;
  bool innermost_first = false;
  while (!text.empty()) {
    const auto line = trimmed(take_until(text, "\n"));
    if (line.empty()) continue;
    if (frames.empty()) innermost_first = !traceback_frame(line);
    if (const auto frame = innermost_first ? torchscript_frame(line) : traceback_frame(line)) {
      frames.push_back(*frame);
    } else if (innermost_first) {
      return {};
    } else if (frames.back().code.empty()) {
      frames.back().code = line;
    }
  }
  if (innermost_first) std::ranges::reverse(frames);
  return frames;
}

}  // namespace

TraceId PythonTraces::parse(std::string_view text) {
  if (const auto found = known_.find(text); found != known_.end()) return found->second;
  text = builder_.copy(text);
  const std::vector<Frame> frames = parse_frames(text);
  return known_[text] = frames.empty() ? TraceId::none : builder_.add(builder_.copy(frames));
}

}  // namespace irlens
