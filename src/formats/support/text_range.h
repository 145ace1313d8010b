#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/support/text.h"
#include "os/source.h"

// Finds the parts of a large log once, so that each can be read alone later.
namespace irlens {

/// A source of the same text as TextChunks gives it. That is mostly the source itself.
std::shared_ptr<Source> as_plain_text(const std::shared_ptr<Source>& source);

struct PlacedLine {
  std::string_view text;  ///< With its prefix, and without its end.
  std::uint64_t offset = 0;
  std::uint64_t end = 0;  ///< The offset of the next line.
  std::size_t number = 0;
};

/// For plain text.
void for_each_line(const Source& source, const std::function<void(const PlacedLine&)>& visit);

/// Some lines of plain text.
struct TextRange {
  std::shared_ptr<Source> source;
  std::uint64_t offset = 0;
  std::uint64_t end = 0;
  std::size_t first_line = 1;
  std::string writer;  ///< If set, lines with other LogPrefix::tags read as empty.

  /// Calls `use` with the text.
  void read(const std::function<void(const Text&)>& use) const;
};

}  // namespace irlens
