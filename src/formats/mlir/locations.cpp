#include "formats/mlir/locations.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/mlir/tokens.h"
#include "formats/support/module_scopes.h"

namespace irlens::mlir {

struct Locations::Walk {
  std::vector<Frame> frames;  // The innermost first.
  std::vector<std::string_view> names;
  std::uint32_t column = 0;
  unsigned steps_left = 400;  // Aliases can make a tree of any size.
  bool takes_frames = true;
};

// A name is a function's if it wraps a place in a file within a call site, and else an operator's.
void Locations::visit(Walk& walk, std::string_view text, std::string_view function,
                      unsigned depth) {
  if (depth > kMaxNesting || walk.steps_left == 0) return;
  --walk.steps_left;
  const auto kept = [&](std::string_view literal) {
    const auto [entry, is_new] = strings_.try_emplace(literal);
    return is_new ? entry->second = builder_.copy(string_value(literal)) : entry->second;
  };
  text = aliases_.resolved(trimmed(text));
  const std::string_view first = take_token(text);
  const std::string_view second = take_token(text);
  if (first == "loc") return visit(walk, contents_of(second), function, depth + 1);
  if (first == "callsite") {
    const std::vector<std::string_view> tokens = tokens_of(contents_of(second));
    const auto at = std::ranges::find(tokens, "at");
    if (at == tokens.begin() || at == tokens.end() || at + 1 == tokens.end()) return;
    visit(walk, spanning(tokens.front(), at[-1]), "?", depth + 1);
    visit(walk, spanning(at[1], tokens.back()), "?", depth + 1);
  } else if (head_of(first) == "fused") {
    const bool took_frames = walk.takes_frames;
    for (const std::size_t before = walk.frames.size();
         const std::string_view part : comma_separated(contents_of(second))) {
      visit(walk, part, function, depth + 1);
      walk.takes_frames = took_frames && walk.frames.size() == before;
    }
    walk.takes_frames = took_frames;
  } else if (first.starts_with('"') && second == ":" && walk.takes_frames) {
    const auto line = parse_number<std::uint32_t>(take_token(text)).value_or(0);
    if (walk.frames.empty() && take_token(text) == ":")
      walk.column = parse_number<std::uint32_t>(take_token(text)).value_or(0);
    walk.frames.push_back({kept(first), line, function == "?" ? "" : function});
  } else if (first.starts_with('"') && second != ":") {
    const std::string_view name = kept(first);
    const bool is_function = function == "?" && name.find('/') == std::string_view::npos;
    if (!is_function && !name.ends_with(':')) walk.names.push_back(name);
    visit(walk, contents_of(second),
          is_function                                              ? name
          : depth <= 2 && name.find('/') != std::string_view::npos ? "?"
                                                                   : "",
          depth + 1);
  }
}

const Location& Locations::of(std::string_view text) {
  const auto [entry, is_new] = known_.try_emplace(text);
  Location& location = entry->second;
  if (!is_new) return location;
  Walk walk;
  visit(walk, text, "", 0);
  std::ranges::reverse(walk.frames);
  if (!walk.frames.empty()) location.trace = builder_.add(builder_.copy(walk.frames));
  location.column = walk.column;
  if (walk.names.empty()) return location;
  location.name = walk.names[0];
  location.scope = scope_of_op_name(builder_, location.name);
  std::vector<Origin> origins;
  for (const std::string_view name : walk.names) {
    if (origins.empty() || origins.back().name != name) origins.push_back({"location", name});
  }
  location.origins = builder_.copy(origins);
  return location;
}

}  // namespace irlens::mlir
