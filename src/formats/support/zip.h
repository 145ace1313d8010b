#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "formats/support/file_range.h"

namespace irlens {

/// The most that a compressed file of this size may unpack to.
std::uint64_t unpacking_budget(std::uint64_t stored);

/// A zip archive in memory. The total that it unpacks is limited in proportion to the file's size,
/// against zip bombs.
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
  /// Only the first `count` bytes of an entry.
  std::string peek(const Entry& entry, std::size_t count) const;

  /// A TensorData::Decoder for deflated entries.
  static std::string inflate_tensor(std::string_view stored, const Type& type);

 private:
  Entries entries_;
  std::uint64_t memory_budget_;
};

}  // namespace irlens
