#include "formats/support/text.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <cstring>

#include "base/progress.h"
#include "base/strings.h"
#include "formats/support/scanner.h"
#include "os/source.h"
#include "os/text_search.h"

namespace irlens {
namespace {

constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
constexpr std::size_t kChunkSize = 1 << 18;

class Transcoder {
 public:
  explicit Transcoder(std::string_view bytes)
      : memory_(bytes.data(), bytes.size()), stream_(memory_) {}

  bool is_utf8() const { return stream_.GetType() == rapidjson::kUTF8; }
  std::size_t offset() const { return memory_.Tell(); }

  // Converts at least that many bytes, and then up to the next line end.
  std::string take(std::size_t least) {
    rapidjson::StringBuffer text;
    for (bool ends_line = false; (stream_.Peek() != 0 || memory_.Tell() < memory_.size_) &&
                                 (text.GetSize() < least || !ends_line);) {
      ends_line = stream_.Peek() == '\n';
      using Convert = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
      if (!Convert::Transcode(stream_, text)) text.Put('\0');
    }
    return {text.GetString(), text.GetSize()};
  }

 private:
  rapidjson::MemoryStream memory_;
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> stream_;
};

// The length of the escape sequence that follows an ESC, by the grammar of ECMA-48. 0 if it is
// incomplete.
std::size_t sequence_length(std::string_view text) {
  if (text.empty()) return 0;
  if (std::string_view("]PX^_").find(text[0]) != std::string_view::npos) {
    const std::size_t end = text.find_first_of("\a\x1b\n");
    if (end == std::string_view::npos) return 0;
    if (text[end] == '\a') return end + 1;
    return text.substr(end).starts_with("\x1b\\") ? end + 2 : 0;
  }
  const bool has_parameters = text[0] == '[';
  std::size_t at = has_parameters ? 1 : 0;
  while (at < text.size() && text[at] >= ' ' && text[at] <= (has_parameters ? '?' : '/')) ++at;
  return at < text.size() && text[at] >= '0' && text[at] <= '~' ? at + 1 : 0;
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t at = 0; (at = text.find('\x1b')) != std::string_view::npos;) {
    const std::size_t length = sequence_length(text.substr(at + 1));
    plain += text.substr(0, length == 0 ? at + 1 : at);
    text.remove_prefix(at + 1 + length);
  }
  return plain += text;
}

// Text copied from a web page is indented with no-break spaces. Producers escape that character
// inside strings, so replacing it is safe.
std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string_view::npos;) {
    append(plain, text.substr(0, at), ' ');
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain += text;
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  if (consume(bytes, kByteOrderMark)) return std::string(bytes);
  Transcoder transcoder(bytes);
  return transcoder.is_utf8() ? std::string(bytes) : transcoder.take(std::string::npos);
}

bool is_text(std::string_view bytes) {
  constexpr std::size_t kLength = 1024;
  std::string start = without_escapes(to_utf8(bytes.substr(0, kLength)));
  start.resize(start.find_last_not_of('\0') + 1);
  // Text may have a few control characters: progress bars write backspaces, and logs have stray
  // NULs. But a leading backspace byte is how an ONNX file starts.
  const auto controls = std::ranges::count_if(start, [](unsigned char c) { return c < '\b'; });
  return !start.empty() && start[0] != '\b' && controls * 100 <= std::ssize(start);
}

bool contains_marker(std::string_view text, std::string_view marker) {
  return contains_bytes(text, marker);
}

struct TextChunks::Decoder : Transcoder {
  using Transcoder::Transcoder;
};

TextChunks::TextChunks(const Text& text) : rest_(text) {
  if (!consume(rest_.bytes, kByteOrderMark) && !Transcoder(text.bytes).is_utf8())
    decoder_ = std::make_unique<Decoder>(text.bytes);
}

TextChunks::~TextChunks() = default;

std::string_view TextChunks::take_lines() {
  std::string_view lines;
  std::size_t size = 0;
  if (decoder_) {
    const std::size_t before = decoder_->offset();
    lines = chunk_ = decoder_->take(kChunkSize);
    size = decoder_->offset() - before;
  } else {
    size = std::min(rest_.bytes.find('\n', kChunkSize), rest_.bytes.size()) + 1;
    lines = rest_.bytes.substr(0, size);
    rest_.bytes.remove_prefix(lines.size());
  }
  if (rest_.mapping != nullptr) rest_.mapping->passed_over(size);
  checkpoint(lines.size() / 100);
  return lines;
}

std::string_view TextChunks::next() {
  std::string_view lines = take_lines();
  if (lines.find('\x1b') != std::string_view::npos) lines = chunk_ = without_escapes(lines);
  if (lines.find(kNoBreakSpace) != std::string_view::npos)
    lines = chunk_ = with_plain_spaces(lines);
  has_line_feeds_ = has_line_feeds_ || lines.find('\n') != std::string_view::npos;
  if (has_line_feeds_) return lines;
  chunk_ = std::string(lines);
  std::ranges::replace(chunk_, '\r', '\n');
  return chunk_;
}

void for_each_chunk(const Text& text, const std::function<void(std::string_view lines)>& look) {
  constexpr std::size_t kOverlap = kChunkSize / 8;
  std::string lines;
  TextChunks chunks(text);
  for (std::string_view chunk; !(chunk = chunks.next()).empty();) {
    lines.erase(0, lines.size() < kOverlap ? 0 : lines.rfind('\n', lines.size() - kOverlap) + 1);
    look(lines += chunk);
  }
}

}  // namespace irlens
