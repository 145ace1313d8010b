#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>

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
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) sigaddset(&deferred, signal);
    pthread_sigmask(SIG_BLOCK, &deferred, &previous_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

[[noreturn]] void fail_to_write(const std::filesystem::path& path, const std::string& reason) {
  fail("cannot write {}: {}; choose another output path", path.string(), reason);
}

}  // namespace

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  struct stat existing{};
  const bool exists = ::stat(path.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {  // A pipe or a device must not be replaced.
    const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file || !write_all(file.get(), bytes)) fail_to_write(path, system_error_text());
    return;
  }

  const auto target = exists ? std::filesystem::canonical(path) : path;
  const auto temporary = target.parent_path() / concat(".irlens-", std::random_device()(), ".tmp");
  const DeferredSignals deferred;
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) fail_to_write(path, system_error_text());
  if (exists) ::fchmod(file.get(), existing.st_mode & 0777U);
  if (!write_all(file.get(), bytes) || std::rename(temporary.c_str(), target.c_str()) != 0) {
    const std::string reason = system_error_text();
    ::unlink(temporary.c_str());
    fail_to_write(path, reason);
  }
}

}  // namespace irlens
