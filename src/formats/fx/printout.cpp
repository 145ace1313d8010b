#include "formats/fx/printout.h"

#include <algorithm>
#include <utility>

#include "base/name_table.h"
#include "base/strings.h"
#include "formats/scanner.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kGraph = "graph():";
constexpr std::string_view kSignature = "Graph signature:";

std::string_view from(std::string_view line, std::string_view start) {
  return line.substr(std::min(line.find(start), line.size()));
}

std::string_view find_class(std::string_view line) {
  return line.ends_with("Module):") ? from(line, "class ") : "";
}

bool opens_something(std::string_view line) {
  return line.ends_with(kGraph) || !find_class(line).empty() || !from(line, kForward).empty() ||
         !from(line, kSignature).empty();
}

// The parameters of `forward` are its placeholders, unless its first lines unpack them.
bool unpacks_parameters(std::string_view line) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"tree_flatten_spec(", "_dynamo_bytecode_flatten(",
                                              "_in_shuffle_graph("},
      [&](std::string_view mark) { return line.find(mark) != std::string_view::npos; });
}

class Parser {
 public:
  Parser(std::string_view text, Builder& builder, Printout& printout)
      : lines_(text), builder_(builder), printout_(printout) {}
  void parse();

 private:
  struct Class {
    std::size_t indentation;  // Of its members.
    std::size_t function;
  };

  std::size_t enter(std::string_view line, std::string_view start);
  Function& add_function();
  std::string_view whole_statement(std::string_view line);
  void note_module(std::string_view line);
  void parse_graph(std::string_view first);
  void parse_code(std::string_view header, std::size_t indentation);
  void parse_body(Function& function, std::size_t first_line);

  LineScanner lines_;
  Builder& builder_;
  Printout& printout_;
  Function upcoming_;
  std::vector<Class> classes_;
  std::vector<std::string> open_modules_;
};

// Returns the indentation of `start`, which is a part of the line just taken.
std::size_t Parser::enter(std::string_view line, std::string_view start) {
  const std::string_view before(line.begin(), start.begin());
  return trimmed(before).empty() ? before.size() : lines_.learn_prefix(start);
}

Function& Parser::add_function() {
  open_modules_.clear();
  return printout_.functions.emplace_back(std::exchange(upcoming_, {}));
}

std::string_view Parser::whole_statement(std::string_view line) {
  const auto code_of = [](std::string_view text) { return trimmed(take_item(text, "#", kQuotes)); };
  Balance balance(kQuotes);
  balance.add(line = code_of(line));
  // Only a definition and a result are printed on several lines.
  if (!balance.is_open() || !(line.starts_with(kForward) || line.starts_with("return ")))
    return line;
  std::string& joined = printout_.joined_lines.emplace_back(line);
  while (balance.is_open() && !lines_.at_end() && !opens_something(trimmed(lines_.peek()))) {
    balance.add(line = code_of(lines_.next()));
    append(joined, ' ', line);
  }
  return balance.is_open() ? "" : std::string_view(joined);
}

// `print(module)` lists the submodules before the code: `(conv): Conv2d(3, 8)`.
void Parser::note_module(std::string_view line) {
  if ((line == ")" || line.ends_with(" )")) && !open_modules_.empty()) open_modules_.pop_back();
  const std::size_t end = line.find("): ");
  if (end == std::string_view::npos) return;
  line.remove_prefix(std::min(line.rfind('(', end), end));
  const auto name = take_bracketed(line, '(');
  if (!name || !consume(line, ": ") || open_modules_.size() == kMaxNesting) return;
  const std::string path =
      open_modules_.empty() ? std::string(*name) : concat(open_modules_.back(), '.', *name);
  builder_.spend(path.size());
  upcoming_.module_classes[path] = take_word(line);
  if (line == "(") open_modules_.push_back(path);
}

void Parser::parse_graph(std::string_view first) {
  Function& function = add_function();
  const std::size_t first_line = lines_.number();
  for (std::string_view line = first;; line = trimmed(lines_.next())) {
    if (const std::string_view node = find_graph_line(line); !node.empty()) {
      auto statement = parse_graph_line(node);
      if (statement) function.statements.push_back(std::move(*statement));
      if (!statement) builder_.warn_incomplete(lines_.unreadable());
    } else if (consume(line, "return ")) {
      Balance balance;
      balance.add(line);
      if (balance.is_open()) break;
      function.returned = line;
      return;
    } else if (line.starts_with('%') || line == "...") {
      builder_.warn_incomplete(lines_.unreadable());
    }
    if (lines_.at_end() || opens_something(trimmed(lines_.peek()))) break;
  }
  builder_.warn_incomplete(lines_.cut_off(first_line));
}

void Parser::parse_body(Function& function, std::size_t first_line) {
  std::vector<Statement>& statements = function.statements;
  NameTable<std::string_view> declared;
  NameTable<std::size_t> parameters;
  for (std::size_t i = 0; i < statements.size(); ++i) parameters[statements[i].name] = i;
  for (std::string_view place; !lines_.at_end() && !opens_something(trimmed(lines_.peek()));) {
    std::string_view line = trimmed(lines_.next());
    if (line.starts_with('#')) {
      if (line.find("File: ") != std::string_view::npos || line.starts_with("# No stacktrace")) {
        take_until(line, "File: ");
        place = line;
      }
      continue;
    }
    line = whole_statement(line);
    if (consume(line, "return ")) {
      function.returned = line;
      return;
    }
    if (unpacks_parameters(line)) {
      statements.clear();
      parameters = {};
      for (const std::string_view item : items_of(take_item(line, "=", kQuotes), ",", kQuotes)) {
        Statement& input = statements.emplace_back(parse_parameter(item));
        if (input.type.empty()) input.type = declared[input.name];
        parameters[input.name] = statements.size() - 1;
      }
    } else if (auto statement = parse_code_line(line);
               statement && statement->kind != kPlaceholder) {
      statement->place = place;
      statements.push_back(std::move(*statement));
    } else if (const std::size_t* renamed =
                   statement ? parameters.find(statement->target) : nullptr;
               statement && renamed != nullptr) {
      statements[*renamed].name = statement->name;
    } else if (line.ends_with(';')) {
      for (const std::string_view item : items_of(line, ";", kQuotes)) {
        const Statement declaration = parse_parameter(item);
        declared[declaration.name] = declaration.type;
      }
    } else if ((line.find(" = ") != std::string_view::npos && !line.starts_with("_fn_args = ")) ||
               line == "...") {
      builder_.warn_incomplete(lines_.unreadable());
    }
  }
  builder_.warn_incomplete(lines_.cut_off(first_line));
}

void Parser::parse_code(std::string_view header, std::size_t indentation) {
  const std::size_t first_line = lines_.number();
  const std::size_t place = printout_.functions.size();
  Function& function = add_function();
  function.is_code = true;
  if (function.name.empty()) classes_.clear();
  function.is_nested = !classes_.empty();
  if (function.is_nested)
    printout_.functions[classes_.back().function].nested[function.name] = place;
  classes_.push_back({indentation, place});

  header = whole_statement(header);
  consume(header, "def forward");
  for (const std::string_view item :
       items_of(take_bracketed(header, '(', kQuotes).value_or(""), ",", kQuotes)) {
    if (item != "self") function.statements.push_back(parse_parameter(item));
  }
  parse_body(function, first_line);
}

void Parser::parse() {
  while (!lines_.at_end()) {
    const std::string_view whole = lines_.next();
    const std::string_view line = trimmed(whole);
    if (is_quoted_printout(line)) continue;
    if (std::string_view opening = find_class(line); !opening.empty()) {
      const bool has_prefix = opening.data() != line.data();
      const std::size_t indentation = enter(whole, opening);
      while (!classes_.empty() &&
             (has_prefix || indentation < classes_.back().indentation || indentation == 0))
        classes_.pop_back();
      consume(opening, "class ");
      upcoming_.name = take_until(opening, "(");
    } else if (const std::string_view header = from(line, kForward); !header.empty()) {
      parse_code(header, enter(whole, header));
    } else if (line.ends_with(kGraph)) {
      enter(whole, from(line, kGraph));
      parse_graph({});
    } else if (const std::string_view node = find_graph_line(line); !node.empty()) {
      enter(whole, node);
      parse_graph(node);
    } else if (const std::string_view start = from(line, kSignature);
               !start.empty() && !classes_.empty()) {
      printout_.functions[classes_.front().function].signature = read_signature(start, lines_);
      classes_.clear();
    } else if (std::string_view title = from(line, "===== "); consume(title, "===== ")) {
      upcoming_.title = take_until(title, " =====");
    } else if (line.ends_with("ExportedProgram:")) {
      classes_.clear();
    } else {
      note_module(line);
    }
  }
}

}  // namespace

bool is_quoted_printout(std::string_view line) {
  const std::string_view code = from(line, kForward);
  return !from(code, "\\n").empty() || !from(code, R"(:", ")").empty() ||
         !from(line, "graph():\\n").empty();
}

Printout::Printout(std::string_view text, Builder& builder) {
  Parser(text, builder, *this).parse();
}

}  // namespace irlens::fx
