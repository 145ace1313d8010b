#include "os/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

fs::path temporary_beside(const fs::path& target) {
  return target.parent_path() / concat(".irlens-", std::random_device()(), ".tmp");
}

std::string path_of(const Descriptor& file) { return concat("/proc/self/fd/", file.get()); }

// As far as this user and file system may. Nobody gains access to the file.
void copy_access(const fs::path& old, const struct stat& status, const Descriptor& file) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  const bool has_group = ::fchown(file.get(), status.st_uid, status.st_gid) == 0 ||
                         ::fchown(file.get(), static_cast<uid_t>(-1), status.st_gid) == 0;
  std::string list(1U << 16U, '\0');
  if (const ssize_t size = ::getxattr(old.c_str(), kAccessList, list.data(), list.size());
      size > 0) {
    ::fsetxattr(file.get(), kAccessList, list.data(), static_cast<std::size_t>(size), 0);
  } else {
    ::fremovexattr(file.get(), kAccessList);  // The folder may have handed one down.
  }
  const mode_t as_others = (status.st_mode & S_IRWXO) << 3U;
  ::fchmod(file.get(), status.st_mode & (S_IRWXU | (has_group ? S_IRWXG : as_others) | S_IRWXO));
}

}  // namespace

void fail_to_write(const fs::path& path, const std::string& reason) {
  fail("cannot write {}: {}; choose another output path", path.string(), reason);
}

StagedFile::StagedFile(fs::path path, fs::path target)
    : path_(std::move(path)), target_(std::move(target)) {
  struct stat old{};
  const bool exists = ::stat(target_.c_str(), &old) == 0;
  check(exists || errno == ENOENT);
  if (exists && S_ISDIR(old.st_mode)) fail_to_write(path_, "it is a directory");
  // Renaming asks only for the folder's permission, and root is refused nothing.
  if (exists && (old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
    fail_to_write(path_, "it is read-only");
  check(!exists || ::faccessat(AT_FDCWD, target_.c_str(), W_OK, AT_EACCESS) == 0);

  // A file without a name leaves nothing behind even after SIGKILL. NFS has no such files.
  const mode_t mode = exists ? 0600 : 0666;
  file_ = Descriptor(::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
  if (!file_ || ::access(path_of(file_).c_str(), F_OK) != 0) {
    temporary_ = temporary_beside(target_);
    file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    check(static_cast<bool>(file_));
  }
  if (exists) copy_access(target_, old, file_);
}

StagedFile::~StagedFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  if (is_placed_ && !is_committed_) ::unlink(target_.c_str());
  if (old_.empty()) return;
  static_cast<void>(is_committed_ ? ::unlink(old_.c_str())
                                  : std::rename(old_.c_str(), target_.c_str()));
}

void StagedFile::check(bool has_succeeded) const {
  if (!has_succeeded) fail_to_write(path_, system_error_text());
}

void StagedFile::close() {
  if (temporary_.empty()) {
    fs::path name = temporary_beside(target_);
    check(::linkat(AT_FDCWD, path_of(file_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) ==
          0);
    temporary_ = std::move(name);
  }
  // A network file system may tell only here that the disk is full.
  check(::close(file_.release()) == 0);
}

void StagedFile::set_old_aside() {
  fs::path name = temporary_beside(target_);
  const bool is_moved = std::rename(target_.c_str(), name.c_str()) == 0;
  check(is_moved || errno == ENOENT);
  if (is_moved) old_ = std::move(name);
}

void StagedFile::place() {
  check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
  is_placed_ = true;
}

}  // namespace irlens
