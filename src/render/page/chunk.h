#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace irlens::render {

/// A part of the page's data that is unpacked on its own: records of numbers and strings, any of
/// which viewer/chunk.js can read without the others. The format is private to one page.
class Chunk {
 public:
  void begin_record() { records_.push_back({numbers_.size(), strings_.size()}); }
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
  std::deque<std::string> strings_;
  std::unordered_map<std::string_view, std::uint32_t> known_;
};

}  // namespace irlens::render
