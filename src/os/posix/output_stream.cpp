#include "os/output_stream.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "base/strings.h"
#include "os/staged_file.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

bool names_descriptor(const fs::path& path) {
  // The second is how macOS has it.
  return (path.native().starts_with("/proc/") && path.parent_path().filename() == "fd") ||
         path.parent_path() == "/dev/fd";
}

// Opening one of these anew would write from another position than the process itself does.
std::optional<int> own_descriptor(const fs::path& target) {
  std::error_code error;
  if (names_descriptor(target) &&
      (target.parent_path() == "/dev/fd" ||
       target.native().starts_with((fs::canonical("/proc/self", error) / "").native())))
    return parse_number<int>(target.filename().native());
  struct stat named{};
  if (::stat(target.c_str(), &named) != 0 || !S_ISREG(named.st_mode)) return std::nullopt;
  for (const int standard : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat opened{};
    if (::fstat(standard, &opened) == 0 && opened.st_dev == named.st_dev &&
        opened.st_ino == named.st_ino && (::fcntl(standard, F_GETFL) & O_ACCMODE) != O_RDONLY)
      return standard;
  }
  return std::nullopt;
}

}  // namespace

fs::path link_target(const fs::path& path) {
  constexpr int kMostLinks = 40;  // Linux's own limit, so opening what is left fails.
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::canonical(target.parent_path(), error);
    if (error) break;
    target = folder / target.filename();
    if (names_descriptor(target) || !fs::is_symlink(target, error)) break;
    target = folder / fs::read_symlink(target, error);
  }
  return target;
}

bool is_stream_at(const fs::path& target) {
  std::error_code missing;
  return names_descriptor(target) || fs::is_other(target, missing) || own_descriptor(target);
}

void append_to_stream(const OutputFile& output, const fs::path& target) {
  const std::optional<int> own = own_descriptor(target);
  const Descriptor opened(own ? -1
                              : ::open(target.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
  if (!own && !opened) fail_to_write(output.path, system_error_text());
  output.produce([&](std::string_view bytes) {
    if (!write_all(own.value_or(opened.get()), bytes))
      fail_to_write(output.path, system_error_text());
  });
}

}  // namespace irlens
