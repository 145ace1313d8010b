#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace irlens {

constexpr int kStandardInput = 0;
constexpr int kStandardOutput = 1;
constexpr int kStandardError = 2;

/// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// The reason for the last failed system call.
std::string system_error_text();

/// Each gives a count of bytes, which is 0 at the end of the file, or -1 with errno set.
std::int64_t read_some(int descriptor, std::span<char> bytes);
std::int64_t read_some_at(int descriptor, std::span<char> bytes, std::uint64_t offset);
std::int64_t write_some(int descriptor, std::string_view bytes);

/// Reads to the end. Throws Error on failure.
std::string read_all(int descriptor);

/// False, with errno set, on failure.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace irlens
