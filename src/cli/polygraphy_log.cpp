#include "cli/polygraphy_log.h"

#include <algorithm>
#include <ctime>
#include <filesystem>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "cli/terminal.h"
#include "compat/polygraphy/python_text.h"
#include "os/output_file.h"

namespace irlens::cli {
namespace {

struct Level {
  std::string_view name;
  int number;
};

// Each -v is one step toward the front from `info`, and each -q one toward the back.
constexpr Level kLevels[] = {
    {"ultra_verbose", -20}, {"super_verbose", -10}, {"extra_verbose", 0}, {"verbose", 10},
    {"info", 20},           {"start", 22},          {"finish", 28},       {"warning", 30},
    {"error", 40},          {"critical", 50},
};
// Positions in kLevels.
constexpr int kInfo = 4;
constexpr int kCritical = 9;

int level_named(std::string_view name) {
  const auto* level = std::ranges::find(kLevels, lowercase(name), &Level::name);
  if (level == std::end(kLevels)) {
    fail("{} is not a verbosity; use verbose, info, warning, error or critical", name);
  }
  return level->number;
}

std::string timestamp() {
  const std::time_t now = std::time(nullptr);
  char text[16];
  return {text, std::strftime(text, sizeof text, "(%H:%M:%S) ", std::localtime(&now))};
}

}  // namespace

requests::Options PolygraphyLog::options() {
  using requests::Option;
  return {
      {"-v,--verbose", &verbose_, "Log more; may be repeated"},
      {"-q,--quiet", &quiet_, "Log less; may be repeated"},
      Option("--verbosity", &verbosity_, "A level, or PATH:LEVEL, as in Polygraphy")
          .takes_several(),
      {"--silent", &silent_, "Print nothing"},
      Option("--log-format", &format_, "Of these, only timestamp changes the output")
          .one_of({"timestamp", "line-info", "no-colors"})
          .takes_several(),
      {"--log-file FILE", &file_, "Write the output here as well"},
  };
}

// The longest path in --verbosity that contains `origin` decides; otherwise -v and -q do, or a
// level without a path.
int PolygraphyLog::threshold(std::string_view origin) const {
  int general = kLevels[kInfo].number;
  int particular = 0;
  std::size_t longest_match = 0;
  for (const std::string_view entry : verbosity_) {
    const std::size_t colon = entry.rfind(':');
    const int level = level_named(entry.substr(colon + 1));
    std::string path(colon == std::string_view::npos ? "" : entry.substr(0, colon));
    if (!path.ends_with('/')) path += '/';
    if (path == "/") {
      general = level;
    } else if (concat(origin, '/').starts_with(path) && path.size() >= longest_match) {
      longest_match = path.size();
      particular = level;
    }
  }
  if (silent_) return kLevels[kCritical].number;
  if (longest_match > 0) return particular;
  if (verbose_ == quiet_) return general;
  return kLevels[std::clamp(kInfo + quiet_ - verbose_, 0, kCritical)].number;
}

bool PolygraphyLog::is_enabled(Severity severity, std::string_view origin) const {
  return static_cast<int>(severity) >= threshold(origin);
}

void PolygraphyLog::add(Severity severity, std::string_view origin, std::string_view message) {
  if (!is_enabled(severity, origin)) return;
  std::string prefix = severity == Severity::verbose ? "[V] " : "[I] ";
  if (std::ranges::count(format_, "timestamp") != 0) prefix += timestamp();
  text_.reserve(text_.size() + message.size() + message.size() / 4);
  polygraphy::append_lines(text_ += prefix, message, '\n' + std::string(prefix.size(), ' '));
  text_ += '\n';
}

void PolygraphyLog::flush() const {
  if (!file_.empty()) {
    std::error_code reported_by_write;
    std::filesystem::create_directories(std::filesystem::path(file_).parent_path(),
                                        reported_by_write);
    write_file(file_, text_);
  }
  // Polygraphy passes control characters on. A terminal would obey them.
  if (output_is_terminal() || !is_utf8(text_)) {
    print(escaped_lines(text_, output_is_terminal()));
  } else {
    print(text_);
  }
}

}  // namespace irlens::cli
