#include "base/unicode.h"

#include <utf8proc.h>

#include "base/format.h"

namespace irlens {
namespace {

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
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  if (length > 0) return {static_cast<char32_t>(code), static_cast<std::size_t>(length), true};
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
  if (code >= ' ' && code <= '~') return true;
  // The separators and the "other" categories come last, and unassigned code points first.
  const utf8proc_category_t category = utf8proc_category(static_cast<utf8proc_int32_t>(code));
  return category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS;
}

int character_width(char32_t code) {
  return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
}

std::size_t display_width(std::string_view text) {
  if (is_plain_ascii(text)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const CodePoint code = decode_utf8(text);
    width += static_cast<std::size_t>(character_width(code.value));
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
