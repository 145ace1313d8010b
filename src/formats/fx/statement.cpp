#include "formats/fx/statement.h"

#include <algorithm>

#include "base/ascii.h"
#include "base/strings.h"
#include "formats/support/scanner.h"
#include "model/nesting.h"

namespace irlens::fx {
namespace {

constexpr std::string_view kKinds[] = {kPlaceholder, kGetAttr, kFunction, kMethod, kModule};

using Symbol = std::pair<std::string_view, std::string_view>;
constexpr Symbol kBinary[] = {{"+", "add"},       {"-", "sub"},  {"*", "mul"},  {"/", "truediv"},
                              {"//", "floordiv"}, {"%", "mod"},  {"**", "pow"}, {"<<", "lshift"},
                              {">>", "rshift"},   {"&", "and_"}, {"|", "or_"},  {"^", "xor"},
                              {"@", "matmul"},    {"==", "eq"},  {"!=", "ne"},  {"<", "lt"},
                              {">", "gt"},        {"<=", "le"},  {">=", "ge"}};
constexpr Symbol kUnary[] = {{"-", "neg"}, {"+", "pos"}, {"~", "invert"}};

std::string_view binary_operator(std::string_view symbol) {
  const auto* found = std::ranges::find(kBinary, symbol, &Symbol::first);
  return found == std::end(kBinary) ? "" : found->second;
}

bool is_name(std::string_view text) { return !take_word(text).empty() && text.empty(); }

// `a = b = None`
bool only_frees(std::string_view text) {
  for (text = trimmed(text); text.find('=') != std::string_view::npos;) {
    if (!is_name(trimmed(take_until(text, "=")))) return false;
    if (trimmed(text) == "None") return true;
  }
  return text.empty();
}

std::vector<Argument> call_arguments(std::string_view list) {
  std::vector<Argument> arguments;
  for (const std::string_view item : items_of(list, ",", kQuotes)) {
    std::string_view rest = item;
    const std::string_view keyword = take_word(rest);
    const bool has_keyword = consume(rest = trimmed(rest), "=");
    arguments.push_back(has_keyword ? Argument{trimmed(rest), keyword} : Argument{item});
  }
  return arguments;
}

// `a.b`, or `getattr(self.layers, "0").conv` where a part is no identifier.
std::string take_path(std::string_view& text, unsigned depth) {
  std::string path;
  std::string_view rest = text;
  if (depth < kMaxNesting && consume(rest, "getattr")) {
    std::string_view content = take_bracketed(rest, '(', kQuotes).value_or("");
    const std::string owner = take_path(content, depth + 1);
    const auto part = consume(content, ", ") ? unquoted(content) : std::nullopt;
    if (part && (owner == "self" || owner.starts_with("self."))) {
      path = concat(owner, '.', *part);
      text = rest;
    }
  }
  return path += take_word(text, ".");
}

bool read_operator(Statement& statement, std::string_view text) {
  const std::vector<std::string_view> words = items_of(text, " ", kQuotes);
  if (words.size() == 3 && !binary_operator(words[1]).empty()) {
    statement.target = concat("operator.", binary_operator(words[1]));
    statement.arguments = {{words[0]}, {words[2]}};
    return true;
  }
  for (const auto& [symbol, name] : kUnary) {
    if (!consume(text, symbol)) continue;
    statement.target = concat("operator.", name);
    statement.arguments = {{text}};
    return is_name(text);
  }
  return false;
}

bool read_expression(Statement& statement, std::string_view text) {
  if (read_operator(statement, text)) return true;
  const std::string_view whole = text;
  statement.target = take_path(text, 0);
  const bool is_own = statement.target.starts_with("self.");
  if (is_own) statement.target.erase(0, std::string_view("self.").size());
  if (statement.target.empty() || is_digit(whole[0])) return false;
  if (const auto list = inside(text, '(', kQuotes)) {
    statement.kind = is_own ? kModule : kFunction;
    statement.arguments = call_arguments(*list);
  } else if (const auto index = inside(text, '[', kQuotes); index && !is_own) {
    statement.target = "operator.getitem";
    statement.arguments = {{{whole.begin(), text.begin()}}, {*index}};
  } else if (!text.empty() || whole.starts_with("torch.") || whole.ends_with('.')) {
    return false;  // Such as a call that is cut short.
  } else if (is_own || is_name(whole)) {
    statement.kind = is_own ? kGetAttr : kPlaceholder;
  } else {
    statement.target = "builtins.getattr";
    statement.arguments = {{whole.substr(0, whole.rfind('.'))},
                           {whole.substr(whole.rfind('.') + 1)}};
  }
  return true;
}

// `x += 2;  x_1 = x` and `x[0] = 1;  setitem = x`
bool read_update(Statement& statement, std::string_view text) {
  statement.arguments = {{take_word(text)}};
  if (const auto index = take_bracketed(text, '[', kQuotes)) {
    statement.target = "operator.setitem";
    statement.arguments.push_back({*index});
    if (!consume(text, " = ")) return false;
  } else {
    const std::string_view name = binary_operator(trimmed(take_until(text, "= ")));
    if (name.empty()) return false;
    statement.target = concat("operator.i", name.substr(0, name.find('_')));
  }
  statement.arguments.push_back({text});
  return true;
}

}  // namespace

std::string_view find_graph_line(std::string_view line) {
  const std::size_t users = std::min(line.find("[num_users="), line.find("[#users="));
  const std::size_t start = users == std::string_view::npos ? users : line.rfind('%', users);
  // Inductor comments each kernel with the nodes that it came from, which are no whole graph.
  // Nor is the one that an error quotes.
  if (start == std::string_view::npos || line.substr(0, start).ends_with("#   ") ||
      line.substr(0, start).ends_with("While executing "))
    return {};
  return trimmed(line.substr(start));
}

std::optional<Statement> parse_graph_line(std::string_view line) {
  consume(line, "%");
  Statement statement{.name = take_word(line)};
  take_until(line, "users=");
  take_until(line, " = ");
  const auto* kind = std::ranges::find(kKinds, take_word(line));
  std::string_view target = take_bracketed(line, '[').value_or("");
  if (statement.name.empty() || kind == std::end(kKinds) || !consume(target, "target="))
    return std::nullopt;
  statement.kind = *kind;
  statement.target = target;
  if (statement.kind == kPlaceholder || statement.kind == kGetAttr) {
    const bool has_default = line.ends_with(')') && consume(line, "(default=");
    if (has_default) statement.default_value = line.substr(0, line.size() - 1);
    statement.has_other_text = !has_default && !line.empty();
    return statement;
  }
  // Strings have no quotes here, so their brackets need not pair up.
  constexpr std::string_view kBetween = "), kwargs = {";
  const std::size_t between = line.rfind(kBetween);
  const std::size_t end = line.rfind("})");
  constexpr std::string_view kStart = "(args = (";
  if (!line.starts_with(kStart) || between == std::string_view::npos ||
      end == std::string_view::npos || end < between)
    return std::nullopt;
  const std::string_view after = trimmed(line.substr(end + 2));
  statement.has_other_text = (!after.empty() && after[0] != '#') || !find_graph_line(line).empty();
  std::string_view positional = line.substr(0, between).substr(kStart.size());
  if (positional.ends_with(',')) positional.remove_suffix(1);
  for (const std::string_view item : items_of(positional, ", "))
    statement.arguments.push_back({item});
  for (std::string_view item :
       items_of(line.substr(0, end).substr(between + kBetween.size()), ", ")) {
    const std::string_view keyword = take_until(item, ":");
    statement.arguments.push_back({trimmed(item), keyword});
  }
  return statement;
}

Statement parse_parameter(std::string_view text) {
  std::string_view declaration = take_item(text, "=", kQuotes);
  const std::string_view name = trimmed(take_until(declaration, ":"));
  const std::string_view type = trimmed(declaration);
  const bool is_quoted = type.size() > 1 && type.starts_with('"') && type.ends_with('"');
  return {.name = name.substr(name.find_last_of('*') + 1),
          .type = is_quoted ? type.substr(1, type.size() - 2) : "",
          .kind = kPlaceholder,
          .target = std::string(name),
          .default_value = trimmed(text)};
}

std::optional<Statement> parse_code_line(std::string_view line) {
  const std::string_view first = trimmed(take_item(line, ";", kQuotes));
  std::string_view expression = first;
  Statement statement = parse_parameter(take_item(expression, " = ", kQuotes));
  const bool is_assignment = is_name(statement.name) && !trimmed(expression).empty();
  if (!is_assignment) statement = parse_parameter(take_item(line, ";", kQuotes));
  statement.kind = kFunction;
  statement.default_value = {};
  statement.has_other_text = !only_frees(line);
  const bool is_read = is_assignment ? read_expression(statement, trimmed(expression))
                                     : is_name(statement.name) && read_update(statement, first);
  return is_read ? std::optional(statement) : std::nullopt;
}

}  // namespace irlens::fx
