#include "formats/mlir/header.h"

#include <algorithm>
#include <ranges>

#include "formats/mlir/tokens.h"
#include "formats/mlir/types.h"
#include "model/nesting.h"

namespace irlens::mlir {
namespace {

using Tokens = std::vector<std::string_view>;

// Not those of a type or an attribute, which may hold anything.
bool is_bracket(std::string_view token) {
  return token[0] == '(' || token[0] == '[' || token[0] == '{' ||
         (token.back() == '>' && (token[0] == '<' || is_word(token)) &&
          !token.starts_with("dense"));
}

bool names_values(std::string_view token, unsigned depth = 0) {
  if (token[0] == '%') return true;
  if (!is_bracket(token) || token.find('%') == std::string_view::npos || depth > kMaxNesting)
    return false;
  return std::ranges::any_of(tokens_of(contents_of(token)), [&](std::string_view inner) {
    return names_values(inner, depth + 1);
  });
}

struct Surroundings {
  std::size_t region = 0;
  bool may_define = false;
  bool is_result_type = false;
  bool is_argument_list = false;
  std::string_view keyword;
};

void add_mentions(Header& header, std::string_view text, Surroundings context, unsigned depth) {
  if (depth > kMaxNesting) return;
  const auto is_sigil = [](char c) { return c == '%' || c == '^'; };
  const auto after_last = static_cast<std::size_t>(
      std::ranges::find_if(std::views::reverse(text), is_sigil) - text.rbegin());
  std::string_view previous;
  for (std::string_view token; text.size() > after_last && !(token = take_token(text)).empty();
       previous = token) {
    if (depth == 0 && (token == "->" || is_word(token)) && token != "as" && !is_type(token))
      context.is_result_type = token == "->";
    if (token[0] == '^') header.successors.push_back(token);
    if (token[0] == '%') {
      const bool defines =
          context.may_define &&
          (previous == "as" || (context.is_argument_list && text.starts_with(':')) ||
           peek_token(text) == "=");
      using enum Mention::Role;
      header.mentions.push_back({token,
                                 defines                  ? definition
                                 : context.is_result_type ? tie
                                                          : use,
                                 context.region, text, context.keyword});
    } else if (is_bracket(token) && std::ranges::any_of(token, is_sigil)) {
      Surroundings inner = context;
      inner.is_result_type = context.is_result_type && token[0] == '(';
      inner.is_argument_list =
          depth == 0 && token[0] == '(' && (previous == "=" || previous == "reducer");
      inner.keyword = is_word(previous) ? previous : context.keyword;
      add_mentions(header, contents_of(token), inner, depth + 1);
    }
  }
}

bool are_adjacent(std::string_view a, std::string_view b) {
  return a.data() + a.size() == b.data();
}

// The end of the tokens about types that start at a `:` or a `->`.
std::size_t end_of_types(const Tokens& tokens, std::size_t at) {
  for (++at; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    const std::string_view before = tokens[at - 1];
    const bool wants_type = before == ":" || before == "->" || before == "," || before == "*" ||
                            (is_word(before) && !is_type(before));
    const bool joins = token == "," || token == "->" || token == ":" || token == "*" ||
                       token == "to" || token == "into" || token == "from" || token == "x" ||
                       token == "as" || token == "in";
    const bool has_type_next =
        at + 1 < tokens.size() &&
        (is_type(tokens[at + 1]) || tokens[at + 1][0] == '(' || tokens[at + 1][0] == '%' ||
         (token == "->" && tokens[at + 1][0] != '{'));
    const bool fits =
        wants_type ? is_type(token) || token[0] == '(' || token[0] == '%' || before == "->"
                   : (joins && has_type_next) || (token[0] == '{' && are_adjacent(before, token));
    if (!fits) break;
  }
  return at;
}

// A value goes on while there is no space, as in `[b,0]x[0,i]->[b,0]`, and over ` x `.
std::size_t end_of_value(const Tokens& tokens, std::size_t at, std::size_t end) {
  for (++at; at < end && tokens[at] != ","; ++at) {
    const bool is_typed = at + 1 < end && tokens[at] == ":" && is_type(tokens[at + 1]);
    if (is_typed || (tokens[at] == "x" && at + 1 < end)) {
      ++at;
    } else if (!are_adjacent(tokens[at - 1], tokens[at])) {
      break;
    }
  }
  return at;
}

// Where the last list of types starts. Earlier colons give the types of attributes.
std::size_t start_of_types(const Tokens& tokens) {
  std::size_t start = tokens.size();
  for (std::size_t at = 0; at + 1 < tokens.size();) {
    const bool is_axes = tokens[at] == "->" && tokens[at + 1][0] == '[';
    const bool opens =
        (tokens[at] == ":" || tokens[at] == "->") && !is_axes && end_of_types(tokens, at) > at + 1;
    const bool is_worse = start < tokens.size() && tokens[start] == "->" && tokens[at] == ":";
    if (opens && !is_worse) start = at;
    at = opens ? end_of_types(tokens, at) : at + 1;
  }
  return start;
}

}  // namespace

Header::Header(const Operation& operation) {
  Tokens tokens;
  tokens.reserve(16);
  for (std::size_t region = 0; region <= operation.regions.size(); ++region) {
    const bool is_tail = region == operation.regions.size();
    std::string_view text = is_tail ? operation.tail : operation.regions[region].before;
    add_mentions(*this, text, {region, !is_tail && !operation.is_generic}, 0);
    for (std::string_view token; !(token = take_token(text)).empty();) {
      const std::string_view previous = tokens.empty() ? "" : tokens.back();
      if (token == "loc" && text.starts_with('(')) {
        location = contents_of(take_token(text));
      } else if (token[0] == '<' && peek_token(contents_of(token)).starts_with('{')) {
        dictionaries.push_back(contents_of(peek_token(contents_of(token))));
      } else if (token[0] == '{' && previous != "=" && !names_values(token)) {
        dictionaries.push_back(contents_of(token));
        if (previous == "attributes") tokens.pop_back();
      } else {
        tokens.push_back(token);
      }
    }
  }
  const std::size_t first = start_of_types(tokens);
  const std::size_t last = first < tokens.size() ? end_of_types(tokens, first) : first;
  types.assign(tokens.begin() + static_cast<std::ptrdiff_t>(first),
               tokens.begin() + static_cast<std::ptrdiff_t>(last));
  for (const auto& [start, end] :
       {std::pair<std::size_t, std::size_t>(0, first), {last, tokens.size()}}) {
    for (std::size_t at = start; at < end;) {
      const bool is_named = at + 2 < end && is_word(tokens[at]) && tokens[at + 1] == "=" &&
                            !names_values(tokens[at + 2]);
      const std::size_t next = is_named ? end_of_value(tokens, at + 2, end) : at + 1;
      if (is_named) {
        named.emplace_back(tokens[at], spanning(tokens[at + 2], tokens[next - 1]));
      } else {
        rest.push_back(tokens[at]);
      }
      at = next;
    }
  }
}

bool Header::has_arrow() const { return std::ranges::count(types, "->") != 0; }

std::vector<std::string_view> Header::types_after_arrow() const {
  std::vector<std::string_view> found;
  auto at = std::ranges::find(types, "->");
  for (; at != types.end() && *at != ":" && *at != "to"; ++at) {
    if (*at == "->") {
      found.clear();
    } else if ((*at == "as" || *at == "in") && !found.empty()) {
      found.pop_back();
    } else if (*at != "," && at->front() != '{') {
      std::ranges::copy(types_in(*at), std::back_inserter(found));
    }
  }
  return found;
}

std::vector<std::string_view> Header::types_before_arrow() const {
  return types.size() > 2 && types[1][0] == '(' && types[2] == "->" ? types_in(types[1]) : Tokens();
}

Argument::Argument(std::string_view after_name) {
  if (take_token(after_name) != ":") return;
  type = take_token(after_name);
  for (std::string_view token; !(token = take_token(after_name)).empty() && token != ",";) {
    if (token[0] == '{' && !names_values(token)) dictionary = contents_of(token);
    if (token == "loc") location = contents_of(take_token(after_name));
    if (token == "->") type = spanning(type, take_token(after_name));
  }
}

}  // namespace irlens::mlir
