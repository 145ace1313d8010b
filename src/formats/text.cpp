#include "formats/text.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>

#include "base/strings.h"
#include "formats/scanner.h"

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

std::string without_colours(std::string text) {
  if (text.find('\x1b') == std::string::npos) return text;
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    plain += take_until(rest, "\x1b[");
    const std::size_t end = rest.find_first_not_of("0123456789;");
    if (end != std::string_view::npos && rest[end] == 'm') {
      rest.remove_prefix(end + 1);
    } else if (!rest.empty()) {
      plain += "\x1b[";
    }
  }
  return plain;
}

}  // namespace irlens
