#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "os/descriptor.h"

// What each system does in its own way to files. A failure gives an empty result, and sets errno.
namespace irlens {

struct FileStatus {
  enum class Kind : std::uint8_t { regular, directory, other };
  /// In a unit of the system's choice.
  using Time = std::pair<std::int64_t, std::int64_t>;

  Kind kind = Kind::other;
  std::uint64_t size = 0;
  std::pair<std::uint64_t, std::uint64_t> identity;  ///< The device, and the file's number on it.
  std::uint64_t links = 0;
  Time modified;
  Time changed;  ///< Also by a new name or permission. Programs cannot set it.
};

std::optional<FileStatus> status_of(const Descriptor& file);
std::optional<FileStatus> status_of(const std::filesystem::path& path);

/// As `std::filesystem::canonical`, which follows no links with MinGW.
std::filesystem::path real_path(const std::filesystem::path& path, std::error_code& error);

/// Returns once a further write to the file would get another time.
void wait_for_tick_after(FileStatus::Time changed);

/// Opening a pipe waits for its writer, unless that is turned off.
Descriptor open_for_reading(const std::filesystem::path& path, bool waits = true);
/// For writing. Fails with EEXIST if the name is taken.
Descriptor create_file(const std::filesystem::path& path);
/// For writing and reading, in the temporary folder. It leaves nothing behind.
Descriptor create_scratch_file();
/// Only this user can read it. Fails with EEXIST if the name is taken.
bool create_folder_of_user(const std::filesystem::path& path);

/// All of a file that is not empty, to read.
void* map_file(const Descriptor& file, std::size_t size);
void unmap_file(void* address, std::size_t size);
/// The pages stay mapped, but stop counting as this process's memory.
void release_mapped_pages(void* address, std::size_t size);

}  // namespace irlens
