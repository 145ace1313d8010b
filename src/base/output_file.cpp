#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <random>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/strings.h"

namespace irlens {
namespace {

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
  static constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
  sigset_t previous_{};
};

[[noreturn]] void fail_to_write(const std::filesystem::path& path, const std::string& reason) {
  fail("cannot write {}: {}; choose another output path", path.string(), reason);
}

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  write_file_in_pieces(path, [bytes](const Sink& sink) { sink(bytes); });
}

void write_file_in_pieces(const std::filesystem::path& path,
                          const std::function<void(const Sink&)>& produce) {
  const auto put = [&](const Descriptor& file, std::string_view bytes) {
    if (!write_all(file.get(), bytes)) fail_to_write(path, system_error_text());
  };
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {  // A pipe or a device must not be replaced.
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file) fail_to_write(path, system_error_text());
    return produce([&](std::string_view bytes) { put(file, bytes); });
  }

  const auto target = exists ? std::filesystem::canonical(path) : path;
  const auto temporary = target.parent_path() / concat(".irlens-", std::random_device()(), ".tmp");
  const DeferredSignals deferred;
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_to_write(path, system_error_text());
  if (exists) ::fchmod(file.get(), existing.st_mode & 0777U);
  try {
    produce([&](std::string_view bytes) {
      if (deferred.has_arrived()) fail("writing {} was interrupted", path.string());
      put(file, bytes);
    });
    if (std::rename(temporary.c_str(), target.c_str()) != 0)
      fail_to_write(path, system_error_text());
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace irlens
