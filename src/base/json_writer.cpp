#include "base/json_writer.h"

#include "base/unicode.h"

namespace irlens {

void JsonWriter::value(std::string_view text) {
  std::string escaped;
  if (!is_utf8(text)) text = escaped = printable(text);
  writer_.String(text.empty() ? "" : text.data(), static_cast<rapidjson::SizeType>(text.size()));
}

}  // namespace irlens
