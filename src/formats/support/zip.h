#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "formats/support/file_range.h"

namespace irlens {

/// The entries of a zip file in memory. What they unpack to is bounded by the size of the file.
class ZipArchive {
 public:
  struct Entry {
    FileRange stored;
    bool is_deflated = false;
    std::uint64_t size = 0;
    std::uint32_t checksum = 0;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  static bool recognises(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

  /// Throws Error if the archive is cut off, damaged or encrypted.
  explicit ZipArchive(const FileRange& file);

  const Entries& entries() const { return entries_; }
  /// Null if there is no such entry.
  const Entry* find(std::string_view name) const;
  /// Throws Error if the entry is absent, damaged or too large.
  std::string read(std::string_view name);
  /// Its first bytes alone.
  std::string peek(const Entry& entry, std::size_t count) const;

  /// A TensorData::Decoder for deflated entries.
  static std::string inflate_tensor(std::string_view stored, const Type& type);

 private:
  Entries entries_;
  std::uint64_t allowance_;
};

}  // namespace irlens
