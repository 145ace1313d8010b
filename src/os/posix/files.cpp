#include "os/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace irlens {
namespace {

FileStatus::Time file_time(const timespec& time) { return {time.tv_sec, time.tv_nsec}; }

FileStatus from_stat(const struct stat& status) {
  using enum FileStatus::Kind;
  return {.kind = S_ISREG(status.st_mode)   ? regular
                  : S_ISDIR(status.st_mode) ? directory
                                            : other,
          .size = static_cast<std::uint64_t>(status.st_size),
          .identity = {status.st_dev, status.st_ino},
          .links = status.st_nlink,
#ifdef __APPLE__
          .modified = file_time(status.st_mtimespec),
          .changed = file_time(status.st_ctimespec)};
#else
          .modified = file_time(status.st_mtim),
          .changed = file_time(status.st_ctim)};
#endif
}

}  // namespace

std::optional<FileStatus> status_of(const Descriptor& file) {
  struct stat status{};
  return ::fstat(file.get(), &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

std::optional<FileStatus> status_of(const std::filesystem::path& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? std::optional(from_stat(status)) : std::nullopt;
}

std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error) {
  return std::filesystem::canonical(path, error);
}

// Before Linux 6.13, all writes within one tick of this clock get the same time.
void wait_for_tick_after([[maybe_unused]] FileStatus::Time changed) {
#ifdef __linux__
  timespec now{};
  while (::clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && file_time(now) == changed)
    std::this_thread::sleep_for(std::chrono::microseconds(250));
#endif
}

Descriptor open_for_reading(const std::filesystem::path& path, bool waits) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | (waits ? 0 : O_NONBLOCK)));
}

Descriptor create_file(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

Descriptor create_scratch_file() {
  std::string name = (std::filesystem::temp_directory_path() / "irlens-XXXXXX").string();
  Descriptor file(::mkostemp(name.data(), O_CLOEXEC));
  if (file) ::unlink(name.c_str());
  return file;
}

bool create_folder_of_user(const std::filesystem::path& path) {
  return ::mkdir(path.c_str(), S_IRWXU) == 0;
}

void* map_file(const Descriptor& file, std::size_t size) {
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  return address == MAP_FAILED ? nullptr : address;
}

void unmap_file(void* address, std::size_t size) { ::munmap(address, size); }

void release_mapped_pages(void* address, std::size_t size) {
  ::madvise(address, size, MADV_DONTNEED);
}

}  // namespace irlens
