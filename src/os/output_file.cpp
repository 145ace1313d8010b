#include "os/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <optional>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "os/descriptor.h"
#include "os/staged_file.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

// Holds back the signals that would end the process while a temporary file exists.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t deferred;
    sigemptyset(&deferred);
    for (const int signal : kSignals) sigaddset(&deferred, signal);
    pthread_sigmask(SIG_BLOCK, &deferred, &previous_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

  bool has_arrived() const {
    sigset_t pending;
    sigpending(&pending);
    return std::ranges::any_of(kSignals, [&](int signal) {
      struct sigaction action{};
      return sigismember(&pending, signal) == 1 && sigismember(&previous_, signal) == 0 &&
             ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN;
    });
  }

 private:
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
  sigset_t previous_{};
};

bool names_descriptor(const fs::path& path) {
  return path.native().starts_with("/proc/") && path.parent_path().filename() == "fd";
}

// Follows links, also to a file that is yet to be made, but not from a descriptor on to its file.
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

// Opening one of these anew would write from another position than the process itself does.
std::optional<int> own_descriptor(const fs::path& target) {
  std::error_code error;
  if (names_descriptor(target) &&
      target.native().starts_with((fs::canonical("/proc/self", error) / "").native()))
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

void replace_files(std::span<const OutputFile> files) {
  constexpr std::size_t kBytesPerUnitOfWork = 256;
  const DeferredSignals deferred;
  std::list<StagedFile> staged;
  for (const OutputFile& file : files) staged.emplace_back(file.path, link_target(file.path));
  auto stage = staged.begin();
  for (const OutputFile& file : files) {
    file.produce([&](std::string_view bytes) {
      checkpoint(bytes.size() / kBytesPerUnitOfWork);
      if (deferred.has_arrived()) fail("writing {} was interrupted", file.path.string());
      if (!write_all(stage->descriptor(), bytes)) fail_to_write(file.path, system_error_text());
    });
    ++stage;
  }
  for (StagedFile& file : staged) file.close();
  // One rename replaces one file. Of several, the old ones go first, so that no kill mixes them.
  for (auto file = staged.rbegin(); staged.size() > 1 && file != staged.rend(); ++file)
    file->set_old_aside();
  for (StagedFile& file : staged) file.place();
  for (StagedFile& file : staged) file.commit();
}

}  // namespace

bool is_stream(const fs::path& path) { return is_stream_at(link_target(path)); }

void write_file(const fs::path& path, std::string_view bytes) {
  write_file_in_pieces(path, [bytes](const Sink& sink) { sink(bytes); });
}

void write_file_in_pieces(const fs::path& path, const std::function<void(const Sink&)>& produce) {
  const OutputFile file{path, produce};
  const fs::path target = link_target(path);
  is_stream_at(target) ? append_to_stream(file, target) : replace_files({&file, 1});
}

void write_files_together(std::span<const OutputFile> files) {
  for (const OutputFile& file : files) {
    if (is_stream(file.path))
      fail_to_write(file.path, "it is a stream, and this output consists of several files");
  }
  replace_files(files);
}

}  // namespace irlens
