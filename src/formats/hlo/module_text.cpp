#include "formats/hlo/module_text.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "formats/scanner.h"

namespace irlens::hlo {
namespace {

constexpr std::string_view kModule = "HloModule ";
constexpr std::string_view kEntry = "ENTRY ";
constexpr std::string_view kTables[] = {"FileNames", "FunctionNames", "FileLocations",
                                        "StackFrames"};

std::string_view take_name(std::string_view& text) {
  consume(text, "%");
  const std::string_view name = take_word(text, ".-");
  text = trimmed(text);
  return name;
}

std::string_view without_comment(std::string_view line) {
  if (line.find("//") != std::string_view::npos) line = take_item(line, "//", kQuote);
  return trimmed(line);
}

// `name {` or `name (a: f32[]) -> f32[] {`
std::optional<Computation> parse_header(std::string_view line) {
  const bool is_entry = consume(line, kEntry);
  const std::string_view name = take_name(line);
  if (name.empty() || !line.ends_with('{') || (line.size() > 1 && line[0] != '(' && line[0] != ','))
    return std::nullopt;
  return Computation{name, is_entry};
}

// Leaves the text at the shape, which tells an instruction from a setting on a line of its own.
std::optional<Instruction> take_start(std::string_view& text) {
  Instruction instruction{.is_root = consume(text, "ROOT ")};
  instruction.name = take_name(text = trimmed(text));
  if (instruction.name.empty() || !consume(text, "=")) return std::nullopt;
  std::string_view shape = text = trimmed(text);
  const bool has_element = !take_word(shape).empty();
  return text.empty() || shape.starts_with(has_element ? '[' : '(') ? std::optional(instruction)
                                                                    : std::nullopt;
}

bool starts_instruction(std::string_view line) { return take_start(line).has_value(); }

bool starts_setting(std::string_view line) {
  return line.starts_with(',') || (!take_word(line, "-").empty() && line.starts_with('='));
}

std::optional<Instruction> parse_instruction(std::string_view text) {
  auto instruction = take_start(text);
  if (!instruction) return std::nullopt;
  instruction->shape = take_item(text, " ");
  instruction->opcode = take_name(text = trimmed(text));
  const auto arguments = take_bracketed(text, '(');
  if (instruction->opcode.empty() || !arguments) return std::nullopt;
  instruction->arguments = trimmed(*arguments);
  instruction->settings = parse_settings(text, ",");
  return instruction;
}

class Parser {
 public:
  Parser(std::string_view text, Builder& builder, Dump& dump)
      : lines_(text), builder_(builder), dump_(dump) {}
  void parse();

 private:
  std::string_view upcoming() const { return without_comment(lines_.peek()); }
  std::optional<std::string_view> whole_statement(std::string_view first);
  void parse_body(Computation computation);
  void end_module();

  LineScanner lines_;
  Builder& builder_;
  Dump& dump_;
};

// Long instructions are broken by hand, and JSON in a setting may hold line ends.
std::optional<std::string_view> Parser::whole_statement(std::string_view first) {
  std::string* joined = nullptr;
  Balance balance;
  balance.add(first);
  bool has_arguments = first.find('(') != std::string_view::npos;
  for (std::string_view last = first; !lines_.at_end();) {
    const std::string_view line = upcoming();
    const bool wants_more = balance.is_open() || last.ends_with(',') || !has_arguments;
    if (starts_instruction(line) || !find_opening(line).empty() ||
        (line == "}" && !balance.is_open()) || (!wants_more && !starts_setting(line)))
      break;
    if (joined == nullptr) joined = &dump_.joined_lines.emplace_back(first);
    append(*joined, ' ', last = line);
    balance.add(line);
    has_arguments = has_arguments || line.find('(') != std::string_view::npos;
    lines_.next();
  }
  if (balance.is_open()) return std::nullopt;
  return joined != nullptr ? *joined : first;
}

void Parser::parse_body(Computation computation) {
  const std::size_t first_line = lines_.number();
  while (!computation.is_closed && !lines_.at_end()) {
    const std::string_view line = upcoming();
    if (!find_opening(line).empty() || (!starts_instruction(line) && parse_header(line))) break;
    lines_.next();
    const std::size_t number = lines_.number();
    if (line.starts_with('}')) {
      computation.is_closed = true;
    } else if (starts_instruction(line)) {
      const auto statement = whole_statement(line);
      auto instruction = statement ? parse_instruction(*statement) : std::nullopt;
      if (instruction) computation.instructions.push_back(std::move(*instruction));
      if (!instruction) builder_.warn_incomplete(lines_.unreadable(number));
    } else if (line.starts_with('%') || line.starts_with("ROOT ") || line == "...") {
      builder_.warn_incomplete(lines_.unreadable());
    }
  }
  // Braces in a log around the module hold no instruction.
  if (computation.instructions.empty() && !computation.is_entry) return;
  if (!computation.is_closed) builder_.warn_incomplete(lines_.cut_off(first_line));
  dump_.modules.back().computations.push_back(std::move(computation));
}

void Parser::end_module() {
  Module& module = dump_.modules.back();
  if (module.computations.empty() ||
      std::ranges::any_of(module.computations, &Computation::is_entry))
    return;
  // Of bare computations, XLA too takes the last.
  if (module.name.empty() && lines_.at_end()) {
    module.computations.back().is_entry = true;
  } else if (module.computations.back().is_closed) {
    builder_.warn_incomplete(concat(
        "the module has no ENTRY computation, so it seems cut off at line ", lines_.number()));
  }
}

void Parser::parse() {
  dump_.modules.emplace_back();
  for (std::string_view table; !lines_.at_end();) {
    std::string_view line = trimmed(lines_.next());
    if (const std::string_view opening = find_opening(line); !opening.empty())
      lines_.learn_prefix(line = opening);
    if (consume(line, kModule)) {
      end_module();
      const std::string_view name = take_name(line);
      dump_.modules.push_back({name, parse_settings(line, ",")});
    } else if (std::ranges::count(kTables, line) > 0) {
      table = line;
    } else if (auto computation = parse_header(without_comment(line))) {
      parse_body(std::move(*computation));
    } else if (const auto number = parse_number<std::int64_t>(take_until(line, " "))) {
      dump_.modules.back().rows.try_emplace({table, *number}, line);
    }
  }
  end_module();
}

}  // namespace

Settings parse_settings(std::string_view text, std::string_view separator) {
  Settings settings;
  for (const std::string_view item : items_of(text, separator, kQuote)) {
    std::string_view value = item;
    const std::string_view key = take_word(value, "-");
    value = trimmed(value);
    if (!key.empty() && consume(value, "=")) {
      settings.emplace_back(key, trimmed(value));
    } else if (!settings.empty() && !item.empty()) {
      settings.back().second = {
          settings.back().second.empty() ? item.begin() : settings.back().second.begin(),
          item.end()};
    }
  }
  return settings;
}

std::string_view setting(const Settings& settings, std::string_view key) {
  const auto found = std::ranges::find(settings, key, &Settings::value_type::first);
  return found == settings.end() ? "" : found->second;
}

std::vector<std::string_view> names_in(std::string_view list) {
  std::vector<std::string_view> names = items_of(inside(list, '{').value_or(list), ",");
  for (std::string_view& name : names) name.remove_prefix(name.find_last_of(" %/") + 1);
  return names;
}

std::string_view find_opening(std::string_view line) {
  const std::size_t start = std::min(line.find(kModule), line.find(kEntry));
  if (start == std::string_view::npos || std::ranges::count(line.substr(0, start), '"') % 2 != 0)
    return {};
  // XLA's tests say in such comments what a pass should make of the module.
  if (trimmed(line).starts_with("// CHECK")) return {};
  const std::string_view opening = trimmed(line.substr(start));
  std::string_view rest = opening;
  const bool is_module =
      consume(rest, kModule) && !take_name(rest).empty() && (rest.empty() || rest[0] == ',');
  return is_module || (opening.starts_with(kEntry) && parse_header(without_comment(opening)))
             ? opening
             : "";
}

bool has_bare_computation(std::string_view text) {
  bool follows_header = false;
  for (std::string_view line : lines_of(text)) {
    line = without_comment(line);
    if (line.empty()) continue;
    if (follows_header && parse_instruction(line)) return true;
    follows_header = parse_header(line).has_value();
  }
  return false;
}

Dump::Dump(std::string_view text, Builder& builder) { Parser(text, builder, *this).parse(); }

}  // namespace irlens::hlo
