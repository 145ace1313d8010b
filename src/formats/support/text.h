#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace irlens {

class Mapping;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";  ///< In UTF-8.

/// Converts UTF-8, UTF-16 or UTF-32 to UTF-8 without a byte-order mark.
std::string to_utf8(std::string_view bytes);

/// Whether the file is text, judged by its first lines.
bool is_text(std::string_view bytes);

/// A substring search that is faster than `find` on long texts.
bool contains_marker(std::string_view text, std::string_view marker);

/// A file of text in any of those encodings.
struct Text {
  std::string_view bytes;
  /// Set if the bytes are mapped, so that pages can be released once read.
  Mapping* mapping = nullptr;
  std::size_t first_line = 1;  ///< For messages, if the text is a part of a file.
};

/// Reads a text of any size chunk by chunk, in little memory.
class TextChunks {
 public:
  explicit TextChunks(const Text& text);
  TextChunks(const TextChunks&) = delete;
  TextChunks& operator=(const TextChunks&) = delete;
  ~TextChunks();

  /// Some whole lines, in UTF-8, with plain spaces and without a terminal's escape sequences. The
  /// view lasts until the next call, and is empty at the end.
  std::string_view next();

 private:
  struct Decoder;

  std::string_view take_lines();

  Text rest_;
  std::unique_ptr<Decoder> decoder_;  // Null for UTF-8.
  std::string chunk_;
  bool has_line_feeds_ = false;
};

/// Calls `look` with each chunk, preceded by the end of the chunk before it, so that neighbouring
/// lines are seen together at least once.
void for_each_chunk(const Text& text, const std::function<void(std::string_view lines)>& look);

}  // namespace irlens
