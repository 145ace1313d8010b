#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace irlens {

class Descriptor;
class InputFile;

/// Bytes that a model refers to after it is loaded. Files are read, not mapped, so that one which
/// changes in the meantime gives an error, and neither a crash nor other bytes.
class Source {
 public:
  explicit Source(std::string bytes) : memory_(std::move(bytes)), size_(memory_.size()) {}

  /// For bytes that their owner hands over when they are read.
  using Reader = std::function<std::string(std::uint64_t offset, std::uint64_t count)>;
  Source(std::uint64_t size, Reader reader) : size_(size), reader_(std::move(reader)) {}

  /// A pipe is read into memory; `-` is standard input.
  static std::shared_ptr<Source> open(const std::filesystem::path& path);
  /// Opens the file only when it is read, as a model may have thousands of weight files.
  static std::shared_ptr<Source> refer_to(const std::filesystem::path& path);

  /// Keeps a stream in an unnamed temporary file. `next` gives an empty piece at its end.
  static std::shared_ptr<Source> spool(const std::function<std::string_view()>& next);

  std::uint64_t size() const { return size_; }
  bool is_at(const std::filesystem::path& path) const;
  std::string read(std::uint64_t offset, std::uint64_t count) const;
  /// For a range that lies inside a source that is not lent.
  void read_into(std::uint64_t offset, std::span<char> bytes) const;
  /// Whether a Reader hands the bytes over, which must not be called from other threads.
  bool is_lent() const { return static_cast<bool>(reader_); }

 private:
  friend class Mapping;

  std::string memory_;
  std::uint64_t size_;
  Reader reader_;
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<const Descriptor> spooled_;
};

/// All of an open Source at once, for as long as a reader parses it.
class Mapping {
 public:
  /// Where files cannot be mapped they are copied, and this may leave out what will not be read.
  using CopyNeeded = void(const Source& source, std::span<char> copy);

  explicit Mapping(const Source& source, CopyNeeded* copy_needed = nullptr);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::string_view bytes() const { return bytes_; }

  /// Tells that the reader has hopped over this many bytes. The kernel maps up to megabytes around
  /// each byte that is read, so now and then this hands resident pages back.
  void passed_over(std::size_t count);

 private:
  std::string_view bytes_;
  void* mapped_ = nullptr;
  std::unique_ptr<char[]> copy_;
  std::size_t passed_ = 0;
};

}  // namespace irlens
