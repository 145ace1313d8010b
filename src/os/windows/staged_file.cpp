#include "os/staged_file.h"

#include <utility>
#include <vector>

#include "os/files.h"
#include "os/windows/win32.h"

namespace irlens {
namespace {

// As far as this user and file system may.
void copy_access_list(const std::filesystem::path& old, const std::filesystem::path& file) {
  DWORD size = 0;
  ::GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> list(size);
  if (::GetFileSecurityW(old.c_str(), DACL_SECURITY_INFORMATION, list.data(), size, &size) != 0)
    ::SetFileSecurityW(file.c_str(), DACL_SECURITY_INFORMATION, list.data());
}

}  // namespace

StagedFile::StagedFile(std::filesystem::path path, std::filesystem::path target)
    : path_(std::move(path)), target_(std::move(target)) {
  const DWORD old = ::GetFileAttributesW(target_.c_str());
  const bool exists = old != INVALID_FILE_ATTRIBUTES;
  if (exists && (old & FILE_ATTRIBUTE_DIRECTORY) != 0) fail_to_write(path_, "it is a directory");
  if (exists && (old & FILE_ATTRIBUTE_READONLY) != 0) fail_to_write(path_, "it is read-only");
  temporary_ = temporary_name();
  file_ = create_file(temporary_);
  check(static_cast<bool>(file_));
  if (exists) copy_access_list(target_, temporary_);
}

void StagedFile::close() { check(::_close(file_.release()) == 0); }

}  // namespace irlens
