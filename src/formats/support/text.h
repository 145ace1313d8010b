#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace irlens {

class Mapping;

/// Text in UTF-8, UTF-16 or UTF-32, without its byte-order mark.
std::string to_utf8(std::string_view bytes);

/// Judges by the first lines.
bool is_text(std::string_view bytes);

/// For long texts, where `find` stops at each copy of the first character.
bool has_mark(std::string_view text, std::string_view mark);

/// A file of text in any of those encodings.
struct Text {
  std::string_view bytes;
  Mapping* mapping = nullptr;  ///< If the bytes are mapped, so that pages can be handed back.
};

/// Goes through a text of any size in little memory.
class TextPieces {
 public:
  explicit TextPieces(const Text& text);
  TextPieces(const TextPieces&) = delete;
  TextPieces& operator=(const TextPieces&) = delete;
  ~TextPieces();

  /// Some whole lines, in UTF-8, with plain spaces and without a terminal's escape sequences. The
  /// view lasts until the next call, and is empty at the end.
  std::string_view next();

 private:
  struct Decoder;

  std::string_view take_lines();

  Text rest_;
  std::unique_ptr<Decoder> decoder_;  // Null for UTF-8.
  std::string piece_;
  bool has_line_feeds_ = false;
};

/// Shows each piece together with the end of the one before, so that neighbouring lines are seen
/// together at least once.
void look_through(const Text& text, const std::function<void(std::string_view lines)>& look);

}  // namespace irlens
