#include "formats/mlir/syntax.h"

#include <algorithm>

#include "base/fail.h"
#include "base/progress.h"
#include "base/strings.h"
#include "formats/mlir/tokens.h"
#include "model/nesting.h"

namespace irlens::mlir {
namespace {

// The operations that are written without their dialect.
constexpr std::pair<std::string_view, std::string_view> kShortNames[] = {
    {"return", "func.return"},
    {"call", "func.call"},
    {"module", "builtin.module"},
    {"func", "func.func"},
    {"call_indirect", "func.call_indirect"},
    {"constant", "func.constant"},
    {"unrealized_conversion_cast", "builtin.unrealized_conversion_cast"},
    // Before 2022.
    {"br", "cf.br"},
    {"cond_br", "cf.cond_br"},
    {"store", "memref.store"},
    {"dealloc", "memref.dealloc"},
    {"yield", "yield"}};

std::string_view long_name(std::string_view word) {
  const auto* found =
      std::ranges::find(kShortNames, word, [](const auto& entry) { return entry.first; });
  return found == std::end(kShortNames) ? std::string_view() : found->second;
}

struct Start {
  std::string_view results;
  std::string_view name;  // Empty if no operation starts here.
  bool is_generic = false;
};

Start take_start(std::string_view& text) {
  Start start;
  skip_space(text);
  if (text.empty() || (text[0] != '%' && text[0] != '"' && !is_word(text))) return {};
  std::string_view token = take_token(text);
  if (token[0] == '%') {
    start.results = token;
    for (bool is_item = true; (token = take_token(text)) != "=";
         start.results = spanning(start.results, token)) {
      const bool fits =
          !token.empty() && (is_item ? token == "," || token == ":"
                                     : token[0] == '%' || (token[0] >= '0' && token[0] <= '9'));
      if (!fits) return {};
      is_item = !is_item;
    }
    skip_space(text);
    if (text.empty() || (text[0] != '"' && !is_word(text))) return {};
    token = take_token(text);
  }
  if (token.starts_with('"')) {
    std::string_view after = text;
    skip_space(after);
    return after.starts_with('(') && token.size() > 2
               ? Start{start.results, token.substr(1, token.size() - 2), true}
               : Start();
  }
  // `vector.mask<...>` and the like.
  const std::string_view name = head_of(token);
  text = {name.data() + name.size(), text.data() + text.size()};
  if (is_operator_name(name)) return {start.results, name};
  const std::string_view known = long_name(name);
  return {start.results, known.empty() && !start.results.empty() ? name : known};
}

// `text` starts with a brace.
bool starts_region(std::string_view text, std::string_view previous) {
  text.remove_prefix(1);
  const bool has_lines = skip_space(text);
  if (text.empty() || text[0] == '^') return true;
  if (previous == "attributes") return false;
  if (text[0] == '}') return has_lines;
  const Start start = take_start(text);
  if (start.name.empty() || start.is_generic || !start.results.empty()) return !start.name.empty();
  skip_space(text);
  if (text.starts_with('}'))
    return has_lines || start.name.ends_with("yield") || start.name.ends_with("return");
  return !text.starts_with('=') && !text.starts_with(',');
}

class Parser {
 public:
  Parser(Document& document, std::string_view text) : document_(document), text_(text) {}
  void parse_file();

 private:
  template <class T>
  std::span<const T> keep(std::span<const T> items) {
    if (items.empty()) return {};
    auto* kept = static_cast<T*>(document_.arena.allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), kept);
    return {kept, items.size()};
  }

  std::string_view take_line() { return take_until(text_, "\n"); }
  bool parse_alias();
  void parse_resources();
  bool find_top_level_operation();
  void skip_message();
  Operation parse_operation(const Start& start, unsigned depth);
  bool ends_operation(bool is_new_line, bool follows_types, unsigned depth) const;
  std::span<const Block> parse_region(unsigned depth);

  Document& document_;
  std::string_view text_;
  bool has_other_lines_ = false;
  std::vector<Operation> pending_;  // Those of all open blocks.
};

bool Parser::ends_operation(bool is_new_line, bool follows_types, unsigned depth) const {
  if (text_.empty() || text_[0] == '}' || text_.starts_with("{-#")) return true;
  if (!is_new_line && !follows_types) return false;
  std::string_view rest = text_;
  if (text_[0] == '^') {
    take_token(rest);
    // A successor's operands are followed by no colon.
    if (rest.starts_with('(')) take_token(rest);
    return peek_token(rest) == ":";
  }
  const bool is_at_margin = is_new_line && *(text_.data() - 1) == '\n';
  if (depth == 0 && is_at_margin &&
      std::string_view("{-:(").find(text_[0]) == std::string_view::npos &&
      !text_.starts_with("attributes") && text_[0] != '%')
    return true;
  if (depth == 0 && (text_[0] == '#' || text_[0] == '!'))
    return !take_token(rest).empty() && peek_token(rest) == "=";
  const Start start = take_start(rest);
  return !start.name.empty() &&
         (start.is_generic || !start.results.empty() || peek_token(rest.substr(0, 2)) != "=");
}

Operation Parser::parse_operation(const Start& start, unsigned depth) {
  checkpoint();
  ++document_.operation_count;
  std::vector<Region> regions;
  std::string_view piece = text_.substr(0, 0);
  std::string_view previous;
  bool follows_types = false;
  bool is_in_parentheses = false;
  for (;;) {
    const bool is_new_line = skip_space(text_);
    // A line that ends in one of these goes on in the next.
    const bool is_unfinished = previous == "," || previous == "=" || previous == "->" ||
                               previous == ":" || previous == "applies";
    if (text_.empty() || ((!is_unfinished || text_[0] == '}') && !is_in_parentheses &&
                          ends_operation(is_new_line, follows_types, depth)))
      break;
    if (std::string_view inside = text_.substr(1);
        text_[0] == '(' && (skip_space(inside), inside.starts_with('{')) &&
        (start.is_generic || starts_region(inside, ""))) {
      text_ = inside;
      is_in_parentheses = true;
    }
    if (text_[0] == '{' &&
        (is_in_parentheses || (!start.is_generic && starts_region(text_, previous)))) {
      regions.push_back({piece});
      regions.back().blocks = parse_region(depth + 1);
      piece = text_.substr(0, 0);
      previous = "}";
      follows_types = !start.is_generic;
    } else if (is_in_parentheses) {
      is_in_parentheses = take_token(text_) == ",";
      piece = text_.substr(0, 0);
    } else {
      previous = take_token(text_);
      piece = spanning(piece, previous);
      follows_types = follows_types || previous == ":";
      if (text_.empty() && previous.size() > 1 && previous.back() == '\n')
        document_.faults.push_back({previous.data(), "a bracket or a string is never closed"});
    }
  }
  return {start.name, start.results, piece, keep<Region>(regions), start.is_generic};
}

std::span<const Block> Parser::parse_region(unsigned depth) {
  if (depth > kMaxNesting) fail("its regions nest more than {} deep", kMaxNesting);
  const char* opening = text_.data();
  text_.remove_prefix(1);
  std::vector<Block> blocks;
  const std::size_t first = pending_.size();
  const auto close_block = [&] {
    if (blocks.empty() && pending_.size() == first) return;
    if (blocks.empty()) blocks.emplace_back();
    blocks.back().operations = keep<Operation>(std::span(pending_).subspan(first));
    pending_.resize(first);
  };
  while (skip_space(text_), !text_.empty() && text_[0] != '}') {
    std::string_view rest = text_;
    if (text_[0] == '^') {
      close_block();
      Block& block = blocks.emplace_back(Block{take_token(text_)});
      if (peek_token(text_).starts_with('(')) block.arguments = contents_of(take_token(text_));
      if (peek_token(text_) == ":") take_token(text_);
    } else if (const Start start = take_start(rest); !start.name.empty()) {
      text_ = rest;
      const Operation operation = parse_operation(start, depth);
      pending_.push_back(operation);
    } else {
      document_.faults.push_back({take_line().data(), "irlens cannot read this line"});
    }
  }
  close_block();
  if (text_.empty()) {
    if (document_.faults.empty() || document_.faults.back().place < opening)
      document_.faults.push_back({opening, "the text is cut off in the region that starts here"});
  } else {
    text_.remove_prefix(1);
  }
  return keep<Block>(blocks);
}

bool Parser::parse_alias() {
  std::string_view rest = text_;
  const std::string_view line = text_.substr(0, text_.find_first_of("=\n"));
  if ((text_[0] != '#' && text_[0] != '!') || line.size() == text_.size() ||
      text_[line.size()] != '=' || trimmed(line).find_first_of(" <") != std::string_view::npos)
    return false;
  rest.remove_prefix(line.size() + 1);
  // Types were once defined as `!name = type ...`.
  if (text_[0] == '!' && peek_token(rest) == "type") take_token(rest);
  std::string_view value = take_token(rest);
  while (!skip_space(rest) && !rest.empty()) value = spanning(value, take_token(rest));
  document_.aliases[trimmed(line)] = value;
  text_ = rest;
  return true;
}

// `{-# dialect_resources: { builtin: { key: "0x..." } } #-}`
void Parser::parse_resources() {
  const char* opening = text_.data();
  text_.remove_prefix(3);
  std::string_view key;
  while (skip_space(text_), !text_.empty() && !text_.starts_with("#-}")) {
    if (text_[0] == '{' || text_[0] == ':') {
      text_.remove_prefix(1);
    } else if (const std::string_view token = take_token(text_); token.starts_with("\"0x")) {
      document_.resources[key] = token;
    } else {
      key = token;
    }
  }
  if (text_.empty()) document_.faults.push_back({opening, "the text is cut off in its resources"});
  take_line();
}

// A compiler's message quotes a line of the source, and may print an operation.
void Parser::skip_message() {
  const bool prints_operation = take_line().find("see current operation") != std::string_view::npos;
  std::string_view rest = text_;
  take_until(rest, "\n");
  if (trimmed(take_until(rest, "\n")) == "^") text_ = rest;
  for (bool is_first = true; prints_operation && !text_.empty(); is_first = false) {
    if (std::string_view(is_first ? " ^}%\"" : " ^}").find(text_[0]) == std::string_view::npos)
      break;
    take_line();
  }
}

// Moves to the operation on this line, or else past the line.
bool Parser::find_top_level_operation() {
  constexpr std::size_t kLongestLook = 4096;
  const std::string_view look = text_.substr(0, kLongestLook);
  const std::string_view line = look.substr(0, look.find('\n'));
  std::string_view rest = line;
  const Start start = take_start(rest);
  const std::string_view next = peek_token(rest);
  const bool is_symbol = std::ranges::any_of(
      tokens_of(rest), [](std::string_view token) { return token[0] == '@' || token[0] == '{'; });
  const bool is_module = start.name == "builtin.module" &&
                         (next.starts_with('{') || next.starts_with('@') || next == "attributes");
  const bool is_in_plain_file = !has_other_lines_ && is_operator_name(start.name) &&
                                (rest.starts_with(' ') || rest.empty()) && next != "=" &&
                                next != ":";
  if (start.is_generic || !start.results.empty() || is_module || is_in_plain_file ||
      (!start.name.empty() && start.name != "builtin.module" && is_symbol && next != ":" &&
       !start.name.starts_with("func.call")))
    return true;
  has_other_lines_ = true;
  if (std::ranges::any_of(
          std::array{"error: ", "note: ", "warning: ", "remark: "},
          [&](const char* word) { return line.find(word) != std::string_view::npos; })) {
    skip_message();
    return false;
  }
  // What a program printed before it, on the same line.
  for (const std::string_view opening : {"#loc = loc(", "#map = affine_map<", "module @",
                                         "module attributes {", "module {", "func.func "}) {
    if (const std::size_t at = line.find(opening, 1);
        at != std::string_view::npos && (opening[0] == '#' || trimmed(line).ends_with('{'))) {
      text_.remove_prefix(at);
      return false;
    }
  }
  // Only a log has other lines, and its graphs close their own braces.
  if (trimmed(line) == "}")
    document_.faults.push_back(
        {text_.data(), "this brace closes nothing; the start may be cut off"});
  take_line();
  return false;
}

void Parser::parse_file() {
  while (skip_space(text_), !text_.empty()) {
    if (text_.starts_with("{-#")) {
      parse_resources();
    } else if (!parse_alias() && find_top_level_operation()) {
      if (const Start start = take_start(text_); !start.name.empty())
        document_.operations.push_back(parse_operation(start, 0));
    }
  }
}

}  // namespace

void parse(Document& document, std::string_view text) { Parser(document, text).parse_file(); }

std::string_view operation_starting(std::string_view text) { return take_start(text).name; }

}  // namespace irlens::mlir
