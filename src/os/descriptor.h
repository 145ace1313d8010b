#pragma once

#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

namespace irlens {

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
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// The reason for the last failed system call.
std::string system_error_text();

/// Reads to the end. Throws Error on failure.
std::string read_all(int descriptor);

/// False, with errno set, on failure.
bool write_all(int descriptor, std::string_view bytes);

}  // namespace irlens
