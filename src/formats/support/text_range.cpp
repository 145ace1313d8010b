#include "formats/support/text_range.h"

#include "base/progress.h"
#include "base/strings.h"
#include "formats/support/log_prefix.h"

namespace irlens {

std::shared_ptr<Source> as_plain_text(const std::shared_ptr<Source>& source) {
  Mapping mapping(*source);
  const Text text{mapping.bytes(), &mapping};
  TextChunks chunks(text);
  const char* expected = text.bytes.data();
  std::string_view chunk;
  while (!(chunk = chunks.next()).empty() && chunk.data() == expected) expected += chunk.size();
  if (chunk.empty()) return source;
  TextChunks again(text);
  return Source::spool([&] { return again.next(); });
}

void for_each_line(const Source& source, const std::function<void(const PlacedLine&)>& visit) {
  Mapping mapping(source);
  PlacedLine line;
  for (std::string_view rest = mapping.bytes(); !rest.empty();) {
    line.offset = line.end;
    line.text = take_until(rest, "\n");
    line.end = mapping.bytes().size() - rest.size();
    ++line.number;
    if (line.text.ends_with('\r')) line.text.remove_suffix(1);
    visit(line);
    mapping.passed_over(line.end - line.offset);
    checkpoint();
  }
}

void TextRange::read(const std::function<void(const Text&)>& use) const {
  std::string text = source->read(offset, end - offset);
  if (!writer.empty()) {
    std::string own;
    own.reserve(text.size());
    LogPrefix prefix;
    for (std::string_view rest = text; !rest.empty(); own += '\n') {
      const std::string_view line = take_until(rest, "\n");
      prefix.read(line, LogPrefix::Numbers::count_lines);
      if (prefix.tags.empty() || prefix.tags == writer) own += line;
    }
    text = std::move(own);
  }
  use({text, nullptr, first_line});
}

}  // namespace irlens
