#include "os/files.h"

#include <random>

#include "base/strings.h"
#include "os/windows/win32.h"

namespace irlens {
namespace {

std::uint64_t from_halves(DWORD high, DWORD low) { return std::uint64_t{high} << 32U | low; }

}  // namespace

std::optional<FileStatus> status_of(const Descriptor& file) {
  HANDLE handle = win32::handle_of(file.get());
  if (::GetFileType(handle) != FILE_TYPE_DISK) return FileStatus();
  BY_HANDLE_FILE_INFORMATION about{};
  FILE_BASIC_INFO times{};
  if (::GetFileInformationByHandle(handle, &about) == 0 ||
      ::GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times) == 0) {
    win32::set_errno();
    return std::nullopt;
  }
  const bool is_directory = (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return FileStatus{.kind = is_directory ? FileStatus::Kind::directory : FileStatus::Kind::regular,
                    .size = from_halves(about.nFileSizeHigh, about.nFileSizeLow),
                    .identity = {about.dwVolumeSerialNumber,
                                 from_halves(about.nFileIndexHigh, about.nFileIndexLow)},
                    .links = about.nNumberOfLinks,
                    .modified = {times.LastWriteTime.QuadPart, 0},
                    .changed = {times.ChangeTime.QuadPart, 0}};
}

std::optional<FileStatus> status_of(const std::filesystem::path& path) {
  const Descriptor file =
      win32::open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  return file ? status_of(file) : std::nullopt;
}

void wait_for_tick_after(FileStatus::Time changed) {
  for (FILETIME now{};; ::Sleep(1)) {
    ::GetSystemTimeAsFileTime(&now);
    if (std::cmp_not_equal(from_halves(now.dwHighDateTime, now.dwLowDateTime), changed.first))
      return;
  }
}

// The flag lets a folder be opened.
Descriptor open_for_reading(const std::filesystem::path& path, bool /*waits*/) {
  return win32::open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

Descriptor create_file(const std::filesystem::path& path) {
  return win32::open(path, GENERIC_WRITE, CREATE_NEW);
}

Descriptor create_scratch_file() {
  return win32::open(
      std::filesystem::temp_directory_path() / concat("irlens-", std::random_device()()),
      GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
      FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

// It inherits the access of the temporary folder, which is the user's own.
bool create_folder_of_user(const std::filesystem::path& path) {
  return ::_wmkdir(path.c_str()) == 0;
}

void* map_file(const Descriptor& file, std::size_t size) {
  HANDLE section =
      ::CreateFileMappingW(win32::handle_of(file.get()), nullptr, PAGE_READONLY, 0, 0, nullptr);
  void* address =
      section == nullptr ? nullptr : ::MapViewOfFile(section, FILE_MAP_READ, 0, 0, size);
  if (address == nullptr) win32::set_errno();
  if (section != nullptr) ::CloseHandle(section);
  return address;
}

void unmap_file(void* address, std::size_t /*size*/) { ::UnmapViewOfFile(address); }

// On pages that are not locked, this takes them out of the working set.
void release_mapped_pages(void* address, std::size_t size) { ::VirtualUnlock(address, size); }

std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error) {
  constexpr DWORD kLongestPath = 32768;
  const Descriptor file =
      win32::open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  std::wstring name(kLongestPath, 0);
  name.resize(
      file ? ::GetFinalPathNameByHandleW(win32::handle_of(file.get()), name.data(), kLongestPath, 0)
           : 0);
  error = name.empty() ? std::error_code(file ? EIO : errno, std::generic_category())
                       : std::error_code();
  // MinGW's paths do not understand these prefixes.
  if (name.starts_with(LR"(\\?\UNC\)")) return L"\\" + name.substr(7);
  return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

}  // namespace irlens
