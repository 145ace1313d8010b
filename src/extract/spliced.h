#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "os/output_file.h"
#include "os/source.h"

namespace irlens {

/// A sequence of bytes made of strings in memory and ranges of files. The ranges are read only when
/// the sequence is written.
class Spliced {
 public:
  void append(std::string_view bytes);
  /// The range must lie inside the source, and the source must be a file or bytes in memory, not a
  /// framework's tensor.
  void append(const Source& source, std::uint64_t offset, std::uint64_t size);
  void append(const Spliced& other);

  std::uint64_t size() const { return size_; }
  /// In pieces of about a megabyte.
  void write(const Sink& sink) const;

 private:
  struct Part {
    std::string held;
    const Source* source = nullptr;  // Its range follows what is held.
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::vector<Part> parts_;
  std::uint64_t size_ = 0;
};

}  // namespace irlens
