#include "check/toml_document.h"

// toml++ asserts things that a mistyped file makes false, and then reports the mistake properly.
// With NDEBUG its assertions would become assumptions for the optimizer, so both are turned off.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/support/scanner.h"
#include "formats/support/text.h"

namespace irlens::checks {
namespace {

constexpr std::size_t kWidth = 100;

Setting setting_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  if (const auto* number = node.as_integer()) return number->get();
  if (const auto* text = node.as_string()) return text->get();
  const toml::array* array = node.as_array();
  if (array == nullptr) {
    fail("line {}: a value is a whole number, a string, a list, true or false",
         node.source().begin.line);
  }
  Settings items;
  for (const toml::node& item : *array) items.push_back(setting_of(item));
  return items;
}

void add_entries(Section& section, const std::string& prefix, const toml::table& table) {
  for (const auto& [key, node] : table) {
    const std::string name = concat(prefix, key.str());
    if (const toml::table* inner = node.as_table()) {
      if (inner->empty())
        fail("line {}: {} has no value", key.source().begin.line, in_quotes(name));
      add_entries(section, name + '.', *inner);
    } else {
      section.entries.push_back({name, setting_of(node), key.source().begin.line});
    }
  }
}

struct Line {
  std::string_view text;
  std::string_view comment;
  std::size_t unquoted_dots = 0;
  bool continues_basic_string = false;
  bool has_stray_non_ascii = false;  // Outside strings and comments, or after a backslash.
};

bool starts_with_non_ascii(std::string_view text) {
  return !text.empty() && static_cast<unsigned char>(text[0]) >= 0x80;
}

std::string unicode_escape(char32_t code) { return formatted("\\U{:08x}", std::uint32_t{code}); }

/// `quote` is the delimiter of the string that is open, before the line and then after it.
Line scan_line(std::string_view text, std::string_view& quote) {
  Line line{text};
  if (quote.size() == 1) quote = {};
  line.continues_basic_string = quote.starts_with('"');
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = text.substr(i);
    if (quote.starts_with('"') && rest[0] == '\\') {
      line.has_stray_non_ascii |= starts_with_non_ascii(trimmed(rest.substr(1)));
      ++i;
    } else if (!quote.empty()) {
      if (!rest.starts_with(quote)) continue;
      // A multi-line string may end in quotes of its own.
      if (quote.size() == 3) i += std::min(rest.find_first_not_of(quote), rest.size()) - 1;
      quote = {};
    } else if (rest[0] == '"' || rest[0] == '\'') {
      quote = rest.substr(0, rest.starts_with(std::string(3, rest[0])) ? 3 : 1);
      i += quote.size() - 1;
    } else if (rest[0] == '.') {
      ++line.unquoted_dots;
    } else if (rest[0] == '#') {
      line.comment = trimmed(rest);
      break;
    } else if (starts_with_non_ascii(rest)) {
      line.has_stray_non_ascii = true;
    }
  }
  return line;
}

std::vector<Line> scan_lines(std::string_view text) {
  // toml++ recurses for each part of a dotted key, and sets no limit.
  constexpr std::size_t kMostDots = 32;
  std::vector<Line> lines;
  std::string_view quote;
  for (const std::string_view line : lines_of(text)) {
    lines.push_back(scan_line(line, quote));
    if (lines.back().unquoted_dots > kMostDots)
      fail("line {} has more than {} dots outside quotes", lines.size(), kMostDots);
  }
  return lines;
}

// Where toml++ looks for white space, a letter such as é is undefined behaviour. TOML allows one
// in only one such place, at the start of a line within a string, where an escape means the same.
std::string safe_for_parser(const std::vector<Line>& lines) {
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string_view line = lines[i].text;
    if (lines[i].has_stray_non_ascii) {
      fail("line {} is not TOML: outside quotes and after a backslash, only ASCII is allowed: {}",
           i + 1, shortened(trimmed(line), kWidth));
    }
    const std::size_t indent = std::min(line.find_first_not_of(" \t"), line.size());
    if (lines[i].continues_basic_string && starts_with_non_ascii(line.substr(indent))) {
      if (const CodePoint first = decode_utf8(line.substr(indent)); first.valid) {
        append(text, line.substr(0, indent), unicode_escape(first.value));
        line.remove_prefix(indent + first.length);
      }
    }
    append(text, line, '\n');
  }
  return text;
}

// toml++ drops comments. One on a line of its own goes with what follows, and others with what
// precedes them.
void attach_comments(Document& document, const std::vector<Line>& lines) {
  std::map<std::uint32_t, Comments*> owners;
  for (Section& section : document.sections) {
    if (section.line > 0) owners[section.line] = &section.comments;
    for (Entry& entry : section.entries) owners[entry.line] = &entry.comments;
  }
  std::uint32_t number = 0;
  for (const Line& line : lines) {
    const std::string comment(line.comment);
    auto owner = owners.lower_bound(++number);
    if (comment.empty()) continue;
    if (owner != owners.end() && owner->first == number) {
      owner->second->beside = comment;
      continue;
    }
    if (trimmed(line.text) != comment && owner != owners.begin()) --owner;
    (owner == owners.end() ? document.last_comments : owner->second->above).push_back(comment);
  }
}

std::string toml_string(std::string_view text) {
  std::string out = "\"";
  while (!text.empty()) {
    const CodePoint code = decode_utf8(text);
    if (!code.valid) fail("{} is not UTF-8, so TOML cannot hold it", in_quotes(text));
    if (code.value == '"' || code.value == '\\') out += '\\';
    out += is_printable(code.value) ? std::string(text.substr(0, code.length))
                                    : unicode_escape(code.value);
    text.remove_prefix(code.length);
  }
  return out + '"';
}

std::string text_of(const Setting& setting) {
  if (const auto* flag = setting.as<bool>()) return *flag ? "true" : "false";
  if (const auto* number = setting.as<std::int64_t>()) return concat(*number);
  if (const auto* text = setting.as<std::string>()) return toml_string(*text);
  std::vector<std::string> items;
  for (const Setting& item : std::get<Settings>(setting)) items.push_back(text_of(item));
  const std::string line = join(items, ", ");
  return line.size() < kWidth - 20 ? concat('[', line, ']')
                                   : concat("[\n  ", join(items, ",\n  "), ",\n]");
}

void write_line(std::string& out, const Comments& comments, std::string_view line) {
  for (const std::string& comment : comments.above) append(out, comment, '\n');
  append(out, line, comments.beside.empty() ? "" : "  ", comments.beside, '\n');
}

}  // namespace

Entry* Section::find(std::string_view key) {
  const auto found = std::ranges::find(entries, key, &Entry::key);
  return found == entries.end() ? nullptr : &*found;
}

void Section::set(std::string_view key, Setting value) {
  Entry* entry = find(key);
  (entry != nullptr ? *entry : entries.emplace_back(Entry{std::string(key)})).value =
      std::move(value);
}

Document::Document(std::string_view bytes) {
  const std::string text = to_utf8(bytes);
  const std::vector<Line> lines = scan_lines(text);
  toml::table root;
  try {
    root = toml::parse(safe_for_parser(lines));
  } catch (const toml::parse_error& error) {
    const std::size_t number = error.source().begin.line;
    const std::string_view line = number - 1 < lines.size() ? trimmed(lines[number - 1].text) : "";
    fail("line {} is not TOML: {}: {}", number, error.description(), shortened(line, kWidth));
  }
  for (const auto& [key, node] : root) {
    const std::uint32_t line = key.source().begin.line;
    if (const toml::table* table = node.as_table()) {
      if (key.empty()) fail("line {}: a table needs a name", line);
      add_entries(sections.emplace_back(Section{std::string(key.str()), {}, line}), "", *table);
    } else {
      sections[0].entries.push_back({std::string(key.str()), setting_of(node), line});
    }
  }
  std::ranges::sort(sections, {}, &Section::line);
  for (Section& section : sections) std::ranges::stable_sort(section.entries, {}, &Entry::line);
  attach_comments(*this, lines);
}

Section* Document::find(std::string_view name) {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

Section& Document::operator[](std::string_view name) {
  Section* section = find(name);
  return section != nullptr ? *section : sections.emplace_back(Section{std::string(name)});
}

std::string Document::text() const {
  std::string out;
  for (Section section : sections) {
    if (!section.name.empty()) {
      write_line(out += out.empty() ? "" : "\n", section.comments, concat('[', section.name, ']'));
      std::ranges::sort(section.entries, {}, &Entry::key);
    }
    const bool has_plain_keys = section.name.empty() || section.name == "budget";
    for (const Entry& entry : section.entries) {
      write_line(
          out, entry.comments,
          concat(has_plain_keys ? entry.key : toml_string(entry.key), " = ", text_of(entry.value)));
    }
  }
  for (const std::string& comment : last_comments) append(out, comment, '\n');
  return out;
}

}  // namespace irlens::checks
