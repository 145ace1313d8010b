#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "os/files.h"

namespace irlens {

/// A regular file as it was when it was found: reading gives those bytes, or throws Error.
/// A process keeps only its most recently used ones open, and opens the others again by path.
/// Any thread may read.
class InputFile {
 public:
  /// Takes the descriptor that `status` is from, if there is one.
  InputFile(const std::filesystem::path& path, const FileStatus& status, Descriptor opened);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  bool is_at(const std::filesystem::path& path) const;
  void read_into(std::uint64_t offset, std::span<char> bytes) const;
  /// All of it, for the caller to unmap. The file must not be empty.
  void* map() const;

 private:
  std::shared_ptr<const Descriptor> descriptor() const;
  void verify(const Descriptor& file) const;
  [[noreturn]] void fail_changed() const;

  std::filesystem::path name_;  // As the user spelled it.
  std::filesystem::path path_;  // Holds when the working directory changes.
  FileStatus found_;
};

}  // namespace irlens
