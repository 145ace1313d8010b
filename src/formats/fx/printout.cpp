#include "formats/fx/printout.h"

#include <algorithm>
#include <utility>

#include "base/name_table.h"
#include "base/strings.h"
#include "formats/support/scanner.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kGraph = "graph():";
constexpr std::string_view kSignature = "Graph signature:";

std::string_view from(std::string_view line, std::string_view start) {
  return line.substr(std::min(line.find(start), line.size()));
}

// Finds `start` in the line, unless it is in a string or in a comment that quotes the model's
// source.
std::string_view find_in_code(std::string_view line, std::string_view start) {
  const std::string_view found = from(line, start);
  if (found.empty()) return found;
  const std::string_view before(line.begin(), found.begin());
  BracketBalance balance(kQuotes);
  balance.add(from(before, " = "));
  return from(before, ", code: ").empty() && !balance.is_open() ? found : "";
}

std::string_view find_class(std::string_view line) {
  return line.ends_with("Module):") ? find_in_code(line, "class ") : "";
}

std::string_view find_graph(std::string_view line) {
  return line.ends_with(kGraph) ? find_in_code(line, kGraph) : "";
}

bool starts_printout(std::string_view line) {
  return starts_graph_part(line) || !from(line, "===== ").empty() ||
         trimmed(line).ends_with("ExportedProgram:") || trimmed(line).ends_with('(') ||
         !find_graph_line(line).empty();
}

// Tracebacks quote generated code too, but without types.
bool is_typed_node(std::string_view line) {
  if (std::string_view rest = line; take_word(rest).empty() || !rest.starts_with(": \""))
    return false;
  const auto statement = parse_code_line(line);
  return statement && !statement->type.empty() && statement->kind != kPlaceholder;
}

// Lines of generated code that are no nodes: for the profiler, and for arguments in one list.
bool is_boilerplate(std::string_view line) {
  return line == "pass" || line.starts_with("_fn_args = ") || line == "args_list.clear()" ||
         line == "args_iter = iter(args_list)" ||
         (line.starts_with("_rf") &&
          (line.ends_with(".__enter__()") || line.ends_with(".__exit__(None, None, None)")));
}

// `a: "f32[2]"; b: "f32[3]";`, or one to a line
bool declares_types(std::string_view line) {
  return std::ranges::all_of(items_of(line, ";", kQuotes), [](std::string_view item) {
    return !take_word(item).empty() && consume(item = trimmed(item), ":") &&
           find_outside_brackets(item = trimmed(item), "=", kQuotes) == std::string_view::npos &&
           (item.ends_with('"') || item.starts_with("torch.") || item.starts_with("typing") ||
            item == "int" || item == "float" || item == "bool" || item == "str");
  });
}

// The parameters of `forward` are its placeholders, unless its first lines unpack them.
bool unpacks_parameters(std::string_view line) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"tree_flatten_spec(", "_dynamo_bytecode_flatten(",
                                              "_in_shuffle_graph("},
      [&](std::string_view marker) { return line.find(marker) != std::string_view::npos; });
}

// What one writer has printed so far.
struct Context {
  struct Class {
    std::size_t indentation;  // Of its members.
    std::size_t function;
  };

  Function upcoming;
  std::vector<Class> classes;
  std::vector<std::string> open_modules;
};

// The code of one `forward`.
struct Body {
  std::vector<Statement>& statements;
  NameTable<std::string_view> declared;
  NameTable<std::size_t> parameters;
  NameTable<std::string_view> boxed_args;
  std::string_view source_comment;
  bool takes_list = false;
};

class Parser {
 public:
  Parser(LineScanner& lines, Builder& builder, Printout& printout)
      : lines_(lines),
        builder_(builder),
        printout_(printout),
        upcoming_(lines.state<Context>().upcoming),
        classes_(lines.state<Context>().classes),
        open_modules_(lines.state<Context>().open_modules) {}
  void read_line();

 private:
  Function& add_function();
  std::string_view whole_statement(std::string_view line);
  bool note_module(std::string_view line);
  void parse_graph(std::string_view first);
  bool read_statement(Body& body, std::string_view line);
  void parse_body(Function& function, std::size_t first_line, bool is_indented);
  void parse_code(std::string_view header, std::size_t indentation);
  void parse_signature(std::string_view first);

  LineScanner& lines_;
  Builder& builder_;
  Printout& printout_;
  Function& upcoming_;
  std::vector<Context::Class>& classes_;
  std::vector<std::string>& open_modules_;
};

Function& Parser::add_function() {
  open_modules_.clear();
  upcoming_.writer = &lines_;
  return printout_.functions.emplace_back(std::exchange(upcoming_, {}));
}

// Empty if its brackets are never closed.
std::string_view Parser::whole_statement(std::string_view line) {
  const auto code_of = [](std::string_view text) {
    return trimmed(text.find('#') == std::string_view::npos ? text : take_item(text, "#", kQuotes));
  };
  line = code_of(line);
  // Only a definition and a result are printed on several lines.
  if (!line.starts_with(kForward) && !line.starts_with("return ")) return line;
  BracketBalance balance(kQuotes);
  balance.add(line);
  if (!balance.is_open()) return line;
  std::string& joined = printout_.joined_lines.emplace_back(line);
  while (balance.is_open() && lines_.skip_to_graph_line(starts_graph_part)) {
    line = code_of(lines_.next());
    // Each continuation line has whole items, so a line that ends in any other way is foreign text.
    if (!line.empty() && !line.ends_with(',') && !line.ends_with('(') && !line.ends_with('[') &&
        !line.ends_with(')') && !line.ends_with(']') && !line.ends_with(':') &&
        !(lines_.skip_to_graph_line() && trimmed(lines_.peek()).starts_with(')'))) {
      lines_.report_unreadable(lines_.number());
      continue;
    }
    balance.add(line);
    append(joined, ' ', line);
    lines_.drop();
  }
  return balance.is_open() ? "" : std::string_view(joined);
}

// `print(module)` lists the submodules before the code: `(conv): Conv2d(3, 8)`.
bool Parser::note_module(std::string_view line) {
  if ((line == ")" || line.ends_with(" )")) && !open_modules_.empty()) open_modules_.pop_back();
  const std::size_t end = line.find("): ");
  if (end == std::string_view::npos) return false;
  line.remove_prefix(std::min(line.rfind('(', end), end));
  const auto name = take_bracketed(line, '(');
  if (!name || !consume(line, ": ") || open_modules_.size() == kMaxNesting) return false;
  const std::string_view class_name = take_word(line);
  if (!line.starts_with('(')) return false;
  const std::string path =
      open_modules_.empty() ? std::string(*name) : concat(open_modules_.back(), '.', *name);
  builder_.charge_memory(path.size());
  upcoming_.modules[path] = {class_name, inside(line, '(', kQuotes).value_or("")};
  if (line == "(") open_modules_.push_back(path);
  return true;
}

void Parser::parse_graph(std::string_view first) {
  Function& function = add_function();
  const std::size_t first_line = lines_.number();
  for (std::string_view line = first; !line.empty() || lines_.skip_to_graph_line(starts_graph_part);
       line = {}) {
    if (line.empty()) line = trimmed(lines_.next());
    if (auto statement = parse_graph_line(find_graph_line(line))) {
      if (statement->has_other_text) lines_.report_partly_read(lines_.number());
      function.statements.push_back(std::move(*statement));
    } else if (consume(line, "return ")) {
      BracketBalance balance("");
      balance.add(line);
      if (balance.is_open()) break;
      function.returned = line;
      return;
    } else if (line.starts_with('#')) {
      lines_.drop();
    } else {
      lines_.reject();
    }
  }
  lines_.report_cut_off(first_line);
}

// False if the line is no generated code.
bool Parser::read_statement(Body& body, std::string_view line) {
  std::vector<Statement>& statements = body.statements;
  const auto add_input = [&](std::string_view text) {
    Statement& input = statements.emplace_back(parse_parameter(text));
    if (input.type.empty()) input.type = body.declared[input.name];
    body.parameters[input.name] = statements.size() - 1;
  };
  if (is_boilerplate(line)) return true;
  if (line.ends_with(" = next(args_iter)")) {
    if (!std::exchange(body.takes_list, true)) {
      statements.clear();
      body.parameters = {};
    }
    add_input(take_item(line, "=", kQuotes));
    return true;
  }
  if (unpacks_parameters(line)) {
    statements.clear();
    body.parameters = {};
    for (const std::string_view item : items_of(take_item(line, "=", kQuotes), ",", kQuotes))
      add_input(item);
    return true;
  }
  auto statement = parse_code_line(line);
  if (statement && statement->kind == kPlaceholder) {
    const std::size_t* renamed = body.parameters.find(statement->target);
    if (renamed == nullptr || statement->has_other_text || !statement->type.empty()) return false;
    statements[*renamed].name = statement->name;
    return true;
  }
  if (statement) {
    if (statement->has_other_text) lines_.report_partly_read(lines_.number());
    for (Argument& argument : statement->arguments) {
      if (const auto* list = body.boxed_args.find(argument.text)) argument.text = *list;
    }
    statement->source_comment = body.source_comment;
    statements.push_back(std::move(*statement));
    return true;
  }
  // A boxed argument: a list that is passed to the next call, which may empty it.
  if (std::string_view rest = line; !from(take_word(rest), "_boxed_arg_").empty()) {
    const std::string_view name = take_until(line, " = ");
    body.boxed_args[name] = take_item(line, ";", kQuotes);
    return true;
  }
  if (line.empty() || !declares_types(line)) return false;
  for (const std::string_view item : items_of(line, ";", kQuotes)) {
    const Statement declaration = parse_parameter(item);
    body.declared[declaration.name] = declaration.type;
  }
  return true;
}

void Parser::parse_body(Function& function, std::size_t first_line, bool is_indented) {
  Body body{function.statements};
  for (std::size_t i = 0; i < body.statements.size(); ++i)
    body.parameters[body.statements[i].name] = i;
  for (bool is_in_string = false; lines_.skip_to_graph_line(starts_graph_part);) {
    const std::string_view whole = lines_.next();
    std::string_view line = trimmed(whole);
    // Other output may look like code, but starts at the margin.
    const bool is_stray = is_indented && line.data() == whole.data();
    // FX_GRAPH_SHOW_META prints each node's metadata in a long string.
    if (line == R"(""")" || is_in_string) {
      is_in_string = is_in_string != (line == R"(""")");
      lines_.drop();
    } else if (line.starts_with('#')) {
      if (line.find("File: ") != std::string_view::npos || line.starts_with("# No stacktrace")) {
        take_until(line, "File: ");
        body.source_comment = line;
      }
      // If the comment ends by freeing values, a line of code has been joined to it.
      if (line.ends_with(" = None") && !from(line, "\" = torch.ops.").empty() &&
          from(line, "<eval_with_key>").empty())
        lines_.report_partly_read(lines_.number());
    } else if (!is_stray && line.starts_with("return ")) {
      line = whole_statement(line);
      if (!consume(line, "return ")) break;
      function.returned = line;
      return;
    } else if (!is_stray && read_statement(body, whole_statement(line))) {
      is_indented = line.data() > whole.data() + 1;
    } else {
      lines_.reject();
    }
  }
  lines_.report_cut_off(first_line);
}

void Parser::parse_code(std::string_view header, std::size_t indentation) {
  const std::size_t first_line = lines_.number();
  const std::size_t index = printout_.functions.size();
  Function& function = add_function();
  function.is_code = true;
  if (function.name.empty()) classes_.clear();
  function.is_nested = !classes_.empty();
  if (function.is_nested)
    printout_.functions[classes_.back().function].nested[function.name] = index;
  classes_.push_back({indentation, index});

  header = whole_statement(header);
  consume(header, "def forward");
  const auto parameters = take_bracketed(header, '(', kQuotes);
  if (!parameters || !header.ends_with(':')) lines_.report_partly_read(first_line);
  for (const std::string_view item : items_of(parameters.value_or(""), ",", kQuotes)) {
    if (item != "self") function.statements.push_back(parse_parameter(item));
  }
  parse_body(function, first_line, indentation > 1);
}

void Parser::parse_signature(std::string_view first) {
  const std::size_t first_line = lines_.number();
  lines_.start_graph(first);
  Function& function = printout_.functions[classes_.front().function];
  classes_.clear();
  function.has_signature = true;
  function.signature = read_signature(first, lines_, starts_printout);
  // Without it, weights would pass for inputs.
  if (std::cmp_less(function.signature.inputs,
                    std::ranges::count(function.statements, kPlaceholder, &Statement::kind)) &&
      from(first, "ExportGraphSignature(parameters=").empty())
    lines_.report(first_line, "starts a signature that lacks some of the graph's inputs");
}

void Parser::read_line() {
  const std::string_view line = trimmed(lines_.next());
  if (line.empty() || is_quoted_printout(line)) {
    lines_.drop();
  } else if (std::string_view opening = find_class(line); !opening.empty()) {
    const bool has_prefix = opening.data() != line.data();
    const std::size_t indentation = lines_.start_graph(opening);
    while (!classes_.empty() &&
           (has_prefix || indentation < classes_.back().indentation || indentation == 0))
      classes_.pop_back();
    consume(opening, "class ");
    upcoming_.name = take_until(opening, "(");
  } else if (const std::string_view header = find_in_code(line, kForward); !header.empty()) {
    parse_code(header, lines_.start_graph(header));
  } else if (const std::string_view graph = find_graph(line); !graph.empty()) {
    lines_.start_graph(graph);
    parse_graph({});
  } else if (const std::string_view node = find_graph_line(line); !node.empty()) {
    lines_.start_graph(node);
    parse_graph(node);
  } else if (const std::string_view start = find_in_code(line, kSignature);
             !start.empty() && !classes_.empty()) {
    parse_signature(start);
  } else if (std::string_view title = from(line, "===== "); consume(title, "===== ")) {
    upcoming_.title = take_until(title, " =====");
  } else if (line.ends_with("ExportedProgram:")) {
    classes_.clear();
    upcoming_.is_exported_program = true;
  } else if (!note_module(line)) {
    if (is_typed_node(line))
      lines_.report(lines_.number(), "has a node outside any graph, which is left out");
    lines_.drop();
  }
}

}  // namespace

bool starts_graph_part(std::string_view line) {
  line = trimmed(line);
  return !find_graph(line).empty() || !find_class(line).empty() ||
         !find_in_code(line, kForward).empty() || !find_in_code(line, kSignature).empty();
}

bool is_quoted_printout(std::string_view line) {
  const std::string_view code = from(line, kForward);
  return !from(code, "\\n").empty() || !from(code, R"(:", ")").empty() ||
         !from(line, "graph():\\n").empty();
}

Printout::Printout(Log& log, Builder& builder) {
  while (LineScanner* lines = log.next_writer()) Parser(*lines, builder, *this).read_line();
}

}  // namespace irlens::fx
