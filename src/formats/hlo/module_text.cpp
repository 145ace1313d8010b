#include "formats/hlo/module_text.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/strings.h"
#include "formats/support/scanner.h"

namespace irlens::hlo {
namespace {

constexpr std::string_view kModule = "HloModule ";
constexpr std::string_view kEntry = "ENTRY ";
constexpr std::string_view kTables[] = {"FileNames", "FunctionNames", "FileLocations",
                                        "StackFrames"};

// The index at which a comment starts. The `/*index=5*/` comments in lists are left for the grammar
// to skip.
std::size_t find_comment(std::string_view line) {
  if (line.find("/*") == std::string_view::npos && line.find("//") == std::string_view::npos)
    return std::string_view::npos;
  for (std::string_view rest = line; !rest.empty();) {
    if (rest[0] == '"') {
      skip_string(rest);
    } else if (rest[0] == '/' && !rest.starts_with("/*index=") &&
               (rest.starts_with("//") || rest.starts_with("/*"))) {
      return line.size() - rest.size();
    } else {
      rest.remove_prefix(rest.starts_with("*/") ? 2 : 1);
    }
  }
  return std::string_view::npos;
}

std::string_view before_comment(std::string_view line) {
  return trimmed(line.substr(0, find_comment(line)));
}

// Removes `name`, any `(a: f32[]) -> f32[]`, and the brace.
std::optional<Computation> take_header(std::string_view& text) {
  std::string_view rest = text;
  Computation computation{.is_entry = consume(rest, kEntry)};
  computation.name = take_name(rest = trimmed(rest));
  const bool has_parameters = take_bracketed(rest, '(').has_value();
  rest = trimmed(rest);
  if (has_parameters && consume(rest, "->")) {
    rest = trimmed(rest);
    take_word(rest);
    if (!take_bracketed(rest, '[')) take_bracketed(rest, '(');
    std::string_view layout = rest;
    if (take_bracketed(layout, '{') && trimmed(layout).starts_with('{')) rest = layout;
  }
  if (rest.starts_with(',') && rest.ends_with('{')) {
    std::string_view raw_attributes = rest.substr(0, rest.size() - 1);
    computation.raw_attributes = take_attributes(raw_attributes);
    rest = "{";
  }
  rest = trimmed(rest);
  if (computation.name.empty() || !consume(rest, "{")) return std::nullopt;
  text = trimmed(rest);
  return computation;
}

bool starts_computation(std::string_view line) {
  return take_header(line) && (line.empty() || starts_instruction(line));
}

// `name`, `name (a: f32[],` or all but the brace
bool may_start_header(std::string_view line) {
  consume(line, kEntry);
  return !take_name(line).empty() && (line.empty() || line[0] == '(');
}

std::string_view find_opening(std::string_view line) {
  const std::size_t start = std::min(line.find(kModule), line.find(kEntry));
  if (start == std::string_view::npos || std::ranges::count(line.substr(0, start), '"') % 2 != 0)
    return {};
  // XLA's tests say in such comments what a pass should make of the module.
  if (trimmed(line).starts_with("// CHECK")) return {};
  const std::string_view opening = trimmed(line.substr(start));
  std::string_view rest = before_comment(opening);
  if (consume(rest, kModule)) {
    const bool has_name = !take_name(rest = trimmed(rest)).empty();
    return has_name && (rest.empty() || rest[0] == ',' || starts_computation(rest)) ? opening : "";
  }
  return starts_computation(rest) ? opening : "";
}

bool starts_attribute(std::string_view line) {
  return line.starts_with(',') || (!take_word(line, "-").empty() && line.starts_with('='));
}

// Whether a brace that is still open after this line holds instructions.
bool opens_inline_computation(std::string_view line) {
  for (std::size_t at = line.find('='); at != std::string_view::npos; at = line.find('=', at + 1)) {
    std::string_view value = trimmed(line.substr(at + 1));
    if (!value.starts_with('{')) continue;
    constexpr std::size_t kLongestKey = 32;
    const std::string_view before =
        trimmed(line.substr(0, at).substr(at - std::min(at, kLongestKey)));
    if (names_computations(before.substr(before.find_last_of(" ,") + 1))) return true;
  }
  return false;
}

// The state of the module that one writer is printing.
struct ModuleState {
  Module* module = nullptr;
  std::size_t first_line = 0;
  std::size_t last_orphan = 0;  // The line of an instruction outside any computation.
  bool has_entry = false;
  bool has_root = false;  // Of the entry.
  bool is_in_comment = false;
  std::string_view table;
  std::set<std::string_view> names;
};

class Parser {
 public:
  Parser(LineScanner& lines, Builder& builder, Dump& dump)
      : lines_(lines), builder_(builder), dump_(dump), state_(lines.state<ModuleState>()) {}
  void read_line();
  void end_module();

 private:
  std::string_view keep(std::string text) {
    return dump_.generated_texts.emplace_back(std::move(text));
  }
  std::string_view without_comments(std::string_view line);
  std::string_view take_line() { return without_comments(lines_.next()); }
  bool has_line();
  std::string_view peek_code() { return before_comment(lines_.peek()); }
  std::string_view whole_statement(std::string_view first);
  std::string_view whole_header(std::string_view first);
  std::string_view module_attributes(std::string_view first);
  bool add_operands(Computation& computation, Instruction& instruction, unsigned depth);
  bool add_inline_computations(Instruction& instruction, unsigned depth);
  bool take_instructions(Computation& computation, std::string_view& text, unsigned depth);
  void start_module(std::string_view name);
  void add_computation(Computation computation);
  void read_body(Computation& computation, std::string_view& text);
  bool read_computations(std::string_view text);
  bool read_table_row(std::string_view line);

  LineScanner& lines_;
  Builder& builder_;
  Dump& dump_;
  ModuleState& state_;
  std::vector<Computation> inline_computations_;
};

std::string_view Parser::without_comments(std::string_view line) {
  std::string before;
  for (;;) {
    if (state_.is_in_comment) {
      state_.is_in_comment = line.find("*/") == std::string_view::npos;
      take_until(line, "*/");
    }
    const std::size_t start = find_comment(line);
    const std::string_view code = line.substr(0, start);
    if (start == std::string_view::npos || line[start + 1] == '/')
      return trimmed(trimmed(before).empty() ? code : keep(concat(before, code)));
    append(before, code, ' ');
    line.remove_prefix(start + 2);
    state_.is_in_comment = true;
  }
}

// Passes over comments too.
bool Parser::has_line() {
  while (lines_.skip_to_graph_line(opens_module)) {
    const std::string_view line = trimmed(lines_.peek());
    const bool is_comment =
        state_.is_in_comment ? line.find("*/") >= line.size() - 2 || line.size() < 2
                             : line.starts_with("//") ||
                                   (line.starts_with("/*") && line.find("*/") >= line.size() - 2);
    if (!is_comment) return true;
    take_line();
    lines_.drop();
  }
  return false;
}

// Joins the lines of one instruction. People break long instructions, and JSON in an attribute may
// hold line ends.
std::string_view Parser::whole_statement(std::string_view first) {
  std::string joined;
  BracketBalance balance;
  balance.add(first);
  bool has_arguments = starts_instruction(first);
  bool holds_instructions = balance.is_open() && opens_inline_computation(first);
  for (std::string_view last = first; !balance.is_overclosed() && has_line();) {
    const std::string_view line = peek_code();
    const bool wants_more =
        balance.is_open() || last.ends_with(',') || last.ends_with('=') || !has_arguments;
    if (!(holds_instructions && balance.is_open()) &&
        (starts_instruction(line) || line.empty() || (line[0] == '}' && !balance.is_open()) ||
         (!wants_more && !starts_attribute(line)) || starts_computation(line)))
      break;
    // XLA needs the comma between attributes, which people forget at the end of a line.
    const bool lacks_comma = !wants_more && line[0] != ',';
    // A stray `lr=0.1` looks like such an attribute, but is not indented.
    if (lacks_comma && !holds_instructions && lines_.peek().starts_with(line)) break;
    append(joined, joined.empty() ? first : "", lacks_comma ? ", " : " ", last = take_line());
    balance.add(last);
    has_arguments = has_arguments || last.find('(') != std::string_view::npos;
    holds_instructions = holds_instructions || opens_inline_computation(last);
  }
  return joined.empty() ? first : keep(std::move(joined));
}

// The parameters may be on several lines, and the brace on one of its own.
std::string_view Parser::whole_header(std::string_view first) {
  constexpr std::size_t kMaxLines = 10000;
  std::string joined(first);
  BracketBalance balance;
  balance.add(first);
  for (std::size_t count = 0; count < kMaxLines && !joined.ends_with('{') && has_line(); ++count) {
    std::string_view line = peek_code();
    const bool continues = line.starts_with('{') || line.starts_with("->") ||
                           line.starts_with('(') || line.starts_with(')') || joined.ends_with("->");
    if (!continues && (!balance.is_open() || take_name(line).empty() || !line.starts_with(':')))
      break;
    balance.add(line = take_line());
    append(joined, ' ', line);
    lines_.drop();
  }
  return starts_computation(joined) ? keep(std::move(joined)) : first;
}

// Joins the lines of a module's attributes.
std::string_view Parser::module_attributes(std::string_view first) {
  std::string joined(first);
  BracketBalance balance;
  balance.add(first);
  // This table's strings hold whole modules, on many lines.
  const bool quotes_modules = first.ends_with("origin_recovery_table={");
  while (quotes_modules && balance.is_open()
             ? lines_.skip_to_graph_line()
             : has_line() && !starts_computation(peek_code()) &&
                   (joined.ends_with(',') || balance.is_open() || peek_code().starts_with(','))) {
    const std::string_view line = take_line();
    balance.add(line);
    append(joined, ' ', line);
  }
  return keep(std::move(joined));
}

bool Parser::add_operands(Computation& computation, Instruction& instruction, unsigned depth) {
  if (instruction.opcode == "constant") return true;
  if (instruction.opcode == "parameter")
    return parse_number<std::int64_t>(instruction.arguments).has_value();
  for (std::string_view operand : items_of(instruction.arguments, ",")) {
    if (!instruction.operands.emplace_back(operand_name(operand)).empty()) continue;
    Instruction nested;
    if (depth == kMaxNesting || !take_operation(operand, nested) || !operand.empty()) return false;
    builder_.charge_memory(instruction.name.size());
    nested.name = keep(concat(instruction.name, '(', instruction.operands.size() - 1, ')'));
    instruction.operands.back() = nested.name;
    if (!add_operands(computation, nested, depth + 1)) return false;
    computation.instructions.push_back(std::move(nested));
  }
  return true;
}

// `to_apply={ a = … }`, or a list of which any item is so written
bool Parser::add_inline_computations(Instruction& instruction, unsigned depth) {
  for (auto& [key, value] : instruction.raw_attributes) {
    if (value.find('=') == std::string_view::npos || !names_computations(key)) continue;
    const std::string_view content = trimmed(inside(value, '{', kQuote).value_or(""));
    const bool is_list = !starts_assignment(content);
    std::vector<std::string> names;
    for (const std::string_view item :
         is_list ? items_of(content, ",", kQuote) : std::vector{value}) {
      auto body = inside(item, '{', kQuote);
      if (!body) {
        names.emplace_back(item);
        continue;
      }
      // Each computation has its own names for instructions, so those would not tell them apart.
      Computation computation{.name = keep(concat(key, '#', state_.names.size())),
                              .is_closed = true};
      state_.names.insert(computation.name);
      names.emplace_back(computation.name);
      if (depth == kMaxNesting || !take_instructions(computation, *body, depth + 1) ||
          !body->empty())
        return false;
      inline_computations_.push_back(std::move(computation));
    }
    value = keep(is_list ? concat('{', join(names, ","), '}') : names[0]);
  }
  return true;
}

// XLA ignores line ends, so a line may have several instructions. False if one is only partly read.
bool Parser::take_instructions(Computation& computation, std::string_view& text, unsigned depth) {
  while (auto instruction = take_instruction(text = trimmed(text))) {
    instruction->raw_attributes = take_attributes(text);
    const bool has_operands = add_operands(computation, *instruction, depth);
    std::erase(instruction->operands, "");
    const bool is_whole = add_inline_computations(*instruction, depth) && has_operands;
    computation.instructions.push_back(std::move(*instruction));
    if (!is_whole) return false;
  }
  return true;
}

// `text` comes in as what follows the opening brace, and is left as what follows the closing one.
void Parser::read_body(Computation& computation, std::string_view& text) {
  for (;; text = {}) {
    if (text.empty()) {
      if (!has_line() || starts_computation(peek_code())) return;
      text = take_line();
      if (text.empty()) continue;
      if (text[0] != '}' && !starts_assignment(text)) {
        lines_.reject();
        continue;
      }
    }
    const std::size_t number = lines_.number();
    const std::size_t count = computation.instructions.size();
    if (text[0] != '}') text = whole_statement(text);
    const bool is_whole = take_instructions(computation, text, 0);
    if (is_whole && consume(text, "}")) {
      computation.is_closed = true;
      std::ranges::copy(take_attributes(text), std::back_inserter(computation.raw_attributes));
      return;
    }
    if (computation.instructions.size() == count) {
      lines_.report_unreadable(number);
    } else if (!is_whole || !text.empty()) {
      lines_.report_partly_read(number);
    }
  }
}

void Parser::end_module() {
  if (state_.module == nullptr || state_.has_entry) return;
  Module& module = *state_.module;
  if (module.computations.empty()) {
    builder_.warn_incomplete(concat("the module that starts at line ", state_.first_line,
                                    " is cut off before its first instruction"));
  } else if (module.name.empty()) {
    module.computations.back().is_entry = true;  // Of bare computations, XLA too takes the last.
  } else if (module.computations.back().is_closed) {
    builder_.warn_incomplete(concat(
        "the module has no ENTRY computation, so it seems cut off at line ", lines_.number()));
  }
}

void Parser::start_module(std::string_view name) {
  end_module();
  state_ = {.module = &dump_.modules.emplace_back(Module{name, &lines_}),
            .first_line = lines_.number(),
            .is_in_comment = state_.is_in_comment};
}

// A second ENTRY, or a repeated name, starts another module whose `HloModule` line is missing. The
// computations after the first ENTRY belong to that module too.
void Parser::add_computation(Computation computation) {
  if (state_.module == nullptr) start_module({});
  if ((computation.is_entry && state_.has_entry) || state_.names.contains(computation.name)) {
    std::vector<Computation>& earlier = state_.module->computations;
    const auto entry = std::ranges::find_if(earlier, &Computation::is_entry);
    const auto first = entry == earlier.end() ? entry : entry + 1;
    std::vector<Computation> later(std::make_move_iterator(first),
                                   std::make_move_iterator(earlier.end()));
    earlier.erase(first, earlier.end());
    start_module({});
    for (const Computation& moved : later) state_.names.insert(moved.name);
    state_.module->computations = std::move(later);
  }
  std::vector<Computation>& computations = state_.module->computations;
  for (Computation& nested : std::exchange(inline_computations_, {})) {
    state_.names.insert(nested.name);
    computations.push_back(std::move(nested));
  }
  state_.names.insert(computation.name);
  if (computation.is_entry) {
    state_.has_entry = true;
    state_.has_root = std::ranges::any_of(computation.instructions, &Instruction::is_root);
  }
  state_.table = {};
  computations.push_back(std::move(computation));
}

// False if no computation starts in the text.
bool Parser::read_computations(std::string_view text) {
  const bool expects_entry = state_.module != nullptr && !state_.has_entry;
  if (!starts_computation(text) && may_start_header(text) &&
      (expects_entry || text.starts_with(kEntry)))
    text = whole_header(text);
  if (!starts_computation(text)) return false;
  for (bool is_first = true; starts_computation(text); is_first = false) {
    auto computation = take_header(text);
    if (!computation) break;
    const std::size_t first_line = lines_.number();
    // Other braces in a log may look like a computation. A real one starts with an instruction that
    // has a shape.
    if (!computation->is_entry && !expects_entry && is_first) {
      std::string_view first = text.empty() && has_line() ? peek_code() : text;
      const auto instruction = take_instruction(first);
      if (!instruction || instruction->shape.empty()) return false;
    }
    read_body(*computation, text);
    if (computation->instructions.empty() && !computation->is_entry) return true;
    if (!computation->is_closed) lines_.report_cut_off(first_line);
    add_computation(std::move(*computation));
  }
  return true;
}

bool Parser::read_table_row(std::string_view line) {
  if (state_.module == nullptr || !state_.module->computations.empty()) return false;
  if (const auto* table = std::ranges::find(kTables, line); table != std::end(kTables)) {
    state_.table = *table;
    return true;
  }
  const auto number = parse_number<std::int64_t>(take_until(line, " "));
  return number && !state_.table.empty() && (line.starts_with('"') || line.starts_with('{')) &&
         state_.module->rows.try_emplace({state_.table, *number}, line).second;
}

void Parser::read_line() {
  std::string_view line = trimmed(lines_.next());
  const std::size_t number = lines_.number();
  const bool expects_entry = state_.module != nullptr && !state_.has_entry;
  const std::string_view opening = find_opening(line);
  if (!opening.empty() && !(state_.is_in_comment && expects_entry)) {
    state_.is_in_comment = false;
    line = opening;
  }
  // In the rest of a log, `/*` may be a part of a path.
  const bool is_hlo = !opening.empty() || state_.is_in_comment || line.starts_with("/* ") ||
                      line == "/*" || (expects_entry && line.starts_with("/*")) ||
                      starts_computation(before_comment(line));
  std::string_view text = is_hlo ? without_comments(line) : before_comment(line);
  if (!opening.empty() || starts_computation(text)) lines_.start_graph(line);
  if (!opening.empty() && consume(text, kModule)) {
    start_module(take_name(text = trimmed(text)));
    state_.module->raw_attributes = take_attributes(text = module_attributes(text));
    if (starts_computation(text)) {
      read_computations(text);
    } else if (!text.empty()) {
      lines_.report_partly_read(number);
    }
  } else if (!read_table_row(text) && !read_computations(text)) {
    // An instruction outside any computation: either the computation's first line was lost, or a
    // stray brace ended it. A single instruction far from any module is only a quotation.
    const auto orphan = take_instruction(text);
    if (orphan && !orphan->shape.empty() &&
        (std::exchange(state_.last_orphan, number) + 1 == number ||
         (state_.module != nullptr && (expects_entry || !state_.has_root))) &&
        number > 1)
      lines_.report_unreadable(number);
    if (lines_.number() == number) lines_.drop();
  }
}

}  // namespace

bool opens_module(std::string_view line) { return !find_opening(line).empty(); }

bool has_bare_computation(std::string_view text) {
  bool follows_header = false;
  LogPrefix prefix;
  for (std::string_view line : lines_of(text)) {
    prefix.read(line, LogPrefix::Numbers::count_lines);
    line = before_comment(line.substr(prefix.size));
    if (line.empty()) continue;
    const bool is_header = starts_computation(line) && take_header(line);
    if (const auto first = follows_header || is_header ? take_instruction(line) : std::nullopt;
        first && !first->shape.empty())
      return true;
    follows_header = is_header;
  }
  return false;
}

Dump::Dump(Log& log, Builder& builder) {
  while (LineScanner* lines = log.next_writer()) Parser(*lines, builder, *this).read_line();
  for (std::set<const LineScanner*> ended; const Module& module : modules) {
    if (ended.insert(module.writer).second) Parser(*module.writer, builder, *this).end_module();
  }
}

}  // namespace irlens::hlo
