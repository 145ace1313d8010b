#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irlens::render {

/// A part of the page's data that is unpacked on its own: records of numbers and strings, any of
/// which viewer/chunk.js can read without the others. The format is private to one page.
class Chunk {
 public:
  void begin_record() { records_.push_back({numbers_.size(), starts_.size() - 1}); }
  void number(std::uint64_t value);
  /// For an id that may be `none`, which the viewer reads as -1.
  void index(std::uint32_t value) { number(static_cast<std::uint32_t>(value + 1)); }
  /// Delta encoding, so that consecutive ids compress well. Updates `previous`.
  void delta(std::uint32_t& previous, std::uint32_t value);
  void text(std::string_view value);

  /// Deflated, in Base64.
  std::string finish() const;

 private:
  struct Start {
    std::size_t byte = 0;
    std::size_t string = 0;
  };

  std::vector<Start> records_;
  std::string numbers_;
  std::string texts_;                   // Each ends in a null character.
  std::vector<std::size_t> starts_{0};  // Of each text, and of the next.
  std::vector<std::uint32_t> recent_;   // By hash: the number of a text, counted from 1.
};

}  // namespace irlens::render
