#include "formats/text.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>

#include "base/strings.h"

namespace irlens {

std::string to_utf8(std::string_view bytes) {
  if (consume(bytes, "\xef\xbb\xbf")) return std::string(bytes);
  rapidjson::MemoryStream memory(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> stream(memory);
  if (stream.GetType() == rapidjson::kUTF8) return std::string(bytes);
  rapidjson::StringBuffer text;
  while (stream.Peek() != 0 || memory.Tell() < bytes.size()) {
    using Decoder = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    if (!Decoder::Transcode(stream, text)) text.Put('\0');
  }
  return {text.GetString(), text.GetSize()};
}

bool is_text(std::string_view bytes) {
  constexpr std::size_t kLength = 1024;
  std::string start = to_utf8(bytes.substr(0, kLength));
  start.resize(start.find_last_not_of('\0') + 1);
  return !start.empty() && std::ranges::none_of(start, [](unsigned char c) { return c < '\t'; });
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view& line = lines.emplace_back(take_until(text, "\n"));
    while (line.ends_with('\r')) line.remove_suffix(1);
  }
  return lines;
}

std::size_t find_outside_brackets(std::string_view text, std::string_view wanted) {
  constexpr std::string_view kOpening = "([{";
  constexpr std::string_view kClosing = ")]}";
  std::size_t kind = 0;
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth > 0) {
      if (text[i] == kOpening[kind]) ++depth;
      if (text[i] == kClosing[kind]) --depth;
    } else if (text[i] == wanted.front() && text.substr(i).starts_with(wanted)) {
      return i;
    } else if (text[i] == '(' || text[i] == '[' || text[i] == '{') {
      kind = kOpening.find(text[i]);
      depth = 1;
    }
  }
  return std::string_view::npos;
}

std::string_view take_item(std::string_view& text, std::string_view separator) {
  const std::string_view item = text.substr(0, find_outside_brackets(text, separator));
  text.remove_prefix(std::min(text.size(), item.size() + separator.size()));
  return item;
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

}  // namespace irlens
