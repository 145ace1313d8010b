// The steps that are the same on every system. Each has its own way to open and close the file.

#include "os/staged_file.h"

#include <random>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"

namespace irlens {

void fail_to_write(const std::filesystem::path& path, const std::string& reason) {
  fail("cannot write {}: {}; choose another output path", path.string(), reason);
}

StagedFile::~StagedFile() {
  file_ = Descriptor();
  std::error_code ignored;
  if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
  if (is_placed_ && !is_committed_) std::filesystem::remove(target_, ignored);
  if (old_.empty()) return;
  if (is_committed_) {
    std::filesystem::remove(old_, ignored);
  } else {
    std::filesystem::rename(old_, target_, ignored);
  }
}

std::filesystem::path StagedFile::temporary_name() const {
  return target_.parent_path() / concat(".irlens-", std::random_device()(), ".tmp");
}

void StagedFile::check(bool has_succeeded) const {
  if (!has_succeeded) fail_to_write(path_, system_error_text());
}

void StagedFile::set_old_aside() {
  std::filesystem::path name = temporary_name();
  std::error_code error;
  std::filesystem::rename(target_, name, error);
  // MinGW gives the same error for a missing file as for any other failure.
  if (std::error_code missing; error && std::filesystem::exists(target_, missing))
    fail_to_write(path_, error.message());
  if (!error) old_ = std::move(name);
}

void StagedFile::place() {
  std::error_code error;
  std::filesystem::rename(temporary_, target_, error);
  if (error) fail_to_write(path_, error.message());
  temporary_.clear();
  is_placed_ = true;
}

}  // namespace irlens
