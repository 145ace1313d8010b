#include "os/staged_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <utility>

#include "base/strings.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

std::string path_of(const Descriptor& file) { return concat("/proc/self/fd/", file.get()); }

// As far as this user and file system may. Nobody gains access to the file.
void copy_access([[maybe_unused]] const fs::path& old, const struct stat& status,
                 const Descriptor& file) {
  const bool has_group = ::fchown(file.get(), status.st_uid, status.st_gid) == 0 ||
                         ::fchown(file.get(), static_cast<uid_t>(-1), status.st_gid) == 0;
#ifdef __linux__
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(1U << 16U, '\0');
  if (const ssize_t size = ::getxattr(old.c_str(), kAccessList, list.data(), list.size());
      size > 0) {
    ::fsetxattr(file.get(), kAccessList, list.data(), static_cast<std::size_t>(size), 0);
  } else {
    ::fremovexattr(file.get(), kAccessList);  // The folder may have handed one down.
  }
#endif
  const mode_t as_others = (status.st_mode & S_IRWXO) << 3U;
  ::fchmod(file.get(), status.st_mode & (S_IRWXU | (has_group ? S_IRWXG : as_others) | S_IRWXO));
}

}  // namespace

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

  const mode_t mode = exists ? 0600 : 0666;
#ifdef __linux__
  // A file without a name leaves nothing behind even after SIGKILL. NFS has no such files.
  file_ = Descriptor(::open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
#endif
  if (!file_ || ::access(path_of(file_).c_str(), F_OK) != 0) {
    temporary_ = temporary_name();
    file_ = Descriptor(::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    check(static_cast<bool>(file_));
  }
  if (exists) copy_access(target_, old, file_);
}

void StagedFile::close() {
  if (temporary_.empty()) {
    fs::path name = temporary_name();
    check(::linkat(AT_FDCWD, path_of(file_).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) ==
          0);
    temporary_ = std::move(name);
  }
  // A network file system may tell only here that the disk is full.
  check(::close(file_.release()) == 0);
}

}  // namespace irlens
