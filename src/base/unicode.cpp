#include "base/unicode.h"

#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

#include <algorithm>
#include <span>

#include "base/format.h"

namespace irlens {
namespace {

struct Range {
  char32_t first;
  char32_t last;
};

constexpr Range kUnprintable[] = {
    {0x0, 0x1f},        {0x7f, 0xa0},       {0xad, 0xad},        {0x600, 0x605},
    {0x61c, 0x61c},     {0x6dd, 0x6dd},     {0x70f, 0x70f},      {0x890, 0x891},
    {0x8e2, 0x8e2},     {0x1680, 0x1680},   {0x180e, 0x180e},    {0x2000, 0x200f},
    {0x2028, 0x202f},   {0x205f, 0x206f},   {0x3000, 0x3000},    {0xd800, 0xf8ff},
    {0xfdd0, 0xfdef},   {0xfeff, 0xfeff},   {0xfff0, 0xfffb},    {0xfffe, 0xffff},
    {0x110bd, 0x110bd}, {0x110cd, 0x110cd}, {0x13430, 0x1343f},  {0x1bca0, 0x1bca3},
    {0x1d173, 0x1d17a}, {0x323b0, 0xe00ff}, {0xe01f0, 0x10ffff},
};

constexpr Range kWide[] = {
    {0x1100, 0x115f}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},   {0xf900, 0xfaff},   {0xfe30, 0xfe6f},
    {0xff00, 0xff60}, {0xffe0, 0xffe6}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd},
};

bool within(std::span<const Range> ranges, char32_t code) {
  return std::ranges::any_of(ranges, [&](Range r) { return r.first <= code && code <= r.last; });
}

// Without an early exit, so that the compiler vectorizes it.
bool is_plain_ascii(std::string_view text) {
  unsigned char other = 0;
  for (const char c : text) {
    other |= static_cast<unsigned char>(static_cast<unsigned char>(c - ' ') > '~' - ' ');
  }
  return other == 0;
}

bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80U; }

}  // namespace

CodePoint decode_utf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  unsigned code = 0;
  if (rapidjson::UTF8<>::Decode(stream, &code)) return {code, stream.Tell(), true};
  return {static_cast<unsigned char>(text.front()), 1, false};
}

bool is_utf8(std::string_view text) {
  unsigned char bits = 0;
  for (const char c : text) bits |= static_cast<unsigned char>(c);
  while (bits >= 0x80 && !text.empty()) {
    const CodePoint code = decode_utf8(text);
    if (!code.valid) return false;
    text.remove_prefix(code.length);
  }
  return true;
}

bool is_printable(char32_t code) {
  return (code >= ' ' && code <= '~') || !within(kUnprintable, code);
}

bool is_wide(char32_t code) { return code >= kWide[0].first && within(kWide, code); }

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const CodePoint code = decode_utf8(text);
    width += is_wide(code.value) ? 2 : 1;
    text.remove_prefix(code.length);
  }
  return width;
}

void append_escape(std::string& out, char32_t code) {
  const auto number = static_cast<unsigned>(code);
  if (code == '\n') {
    out += "\\n";
  } else if (code == '\r') {
    out += "\\r";
  } else if (code == '\t') {
    out += "\\t";
  } else if (code <= 0xff) {
    out += formatted("\\x{:02x}", number);
  } else if (code <= 0xffff) {
    out += formatted("\\u{:04x}", number);
  } else {
    out += formatted("\\U{:08x}", number);
  }
}

void append_printable(std::string& out, std::string_view text) {
  if (is_plain_ascii(text)) {
    out += text;
    return;
  }
  while (!text.empty()) {
    const CodePoint code = decode_utf8(text);
    if (code.valid && is_printable(code.value)) {
      out += text.substr(0, code.length);
    } else {
      append_escape(out, code.value);
    }
    text.remove_prefix(code.length);
  }
}

std::string printable(std::string_view text) {
  std::string out;
  append_printable(out, text);
  return out;
}

std::string escaped_lines(std::string_view text, bool controls_too) {
  std::string out;
  while (!text.empty()) {
    const CodePoint code = decode_utf8(text);
    const bool is_layout = code.value == '\n' || code.value == '\t';
    if (code.valid && (!controls_too || is_layout || is_printable(code.value))) {
      out += text.substr(0, code.length);
    } else {
      append_escape(out, code.value);
    }
    text.remove_prefix(code.length);
  }
  return out;
}

std::string in_quotes(std::string_view text) {
  std::string out = "\"";
  for (auto at = text.find_first_of("\"\\"); at != std::string_view::npos;
       at = text.find_first_of("\"\\")) {
    append_printable(out, text.substr(0, at));
    out += '\\';
    out += text[at];
    text.remove_prefix(at + 1);
  }
  append_printable(out, text);
  return out += '"';
}

std::string shortened(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  // The tail gets the larger share: paths and generated names differ at their ends.
  std::size_t head = 0;
  for (std::size_t count = 0; count < limit / 3 && head < text.size(); ++count) {
    head += decode_utf8(text.substr(head)).length;
  }
  std::size_t tail = text.size();
  for (std::size_t count = limit / 3 + 1; count < limit && tail > head; ++count) {
    --tail;
    for (int skipped = 0; skipped < 3 && tail > head && is_continuation(text[tail]); ++skipped) {
      --tail;
    }
  }
  if (tail == head || head + decode_utf8(text.substr(head)).length == tail) {
    return std::string(text);
  }
  return formatted("{}…{}", text.substr(0, head), text.substr(tail));
}

}  // namespace irlens
