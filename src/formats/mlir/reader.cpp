#include "formats/mlir/reader.h"

#include <algorithm>
#include <optional>

#include "base/strings.h"
#include "formats/mlir/modules.h"
#include "formats/mlir/pass_log.h"
#include "formats/mlir/tokens.h"
#include "formats/support/log.h"
#include "formats/support/text.h"
#include "formats/support/text_range.h"

namespace irlens::mlir {
namespace {

constexpr std::size_t kLongestOpening = 2048;

// Where MLIR starts in its first line, after whatever a logger wrote.
std::size_t opening_in(std::string_view line) {
  if (trimmed(line).starts_with("//")) return 0;
  std::size_t first = std::string_view::npos;
  for (const std::string_view opening :
       {"// -----//", "// ***", "#loc", "#map", "\"builtin.module", "module ", "func.func "}) {
    const std::size_t at = line.substr(0, kLongestOpening).find(opening);
    if (at == 0 || (at != std::string_view::npos && line[at - 1] != '.'))
      first = std::min(first, at);
  }
  // It may be a part of an operation that starts the line.
  return first == std::string_view::npos || starts_like_mlir(line) ? 0 : first;
}

bool is_line_of_mlir(std::string_view line) {
  line = trimmed(line.substr(0, kLongestOpening));
  const auto holds = [&](std::string_view part) {
    return line.find(part) != std::string_view::npos;
  };
  if (line.ends_with('{') &&
      (holds("module {") || holds("module @") || holds("module attributes {") || holds("func @") ||
       holds("func.func ")))
    return true;
  if (holds("\"builtin.module\"(") || holds("// IR Dump ") || holds("*** IR Dump ") ||
      line == "module {}" || (holds("#loc") && holds(" = loc(")) ||
      (holds("#map") && holds(" = affine_map<")) || line.starts_with("func.func "))
    return true;
  const std::string_view name = operation_starting(line);
  // Other printed graphs have dotted names too, but no such types.
  return is_operator_name(name) && ((holds(" : ") && (holds("tensor<") || holds("memref<") ||
                                                      holds(") -> ") || holds(" : !"))) ||
                                    (holds(" @") && line.ends_with('{')));
}

std::string_view first_line_of_mlir(std::string_view lines) {
  while (!lines.empty()) {
    if (const std::string_view line = take_until(lines, "\n"); is_line_of_mlir(line)) return line;
  }
  return {};
}

std::string_view trimmed_end(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

// Dumps are compared as text, so in a log of passes every line must end alike.
std::shared_ptr<Source> with_plain_line_ends(const std::shared_ptr<Source>& log, Mapping& mapping) {
  bool has_other_ends = false;
  for_each_chunk({mapping.bytes(), &mapping}, [&](std::string_view lines) {
    has_other_ends = has_other_ends || lines.find('\r') != std::string_view::npos ||
                     contains_marker(lines, " \n");
  });
  if (!has_other_ends) return log;
  std::string plain;
  for (std::string_view rest = mapping.bytes(); !rest.empty();)
    append(plain, trimmed_end(take_until(rest, "\n")), '\n');
  return std::make_shared<Source>(std::move(plain));
}

}  // namespace

bool recognises(std::string_view some_lines) {
  constexpr std::string_view kMarkers[] = {
      "module {", "module @", "module attributes", "func @", "func.func", "builtin.module",
      "IR Dump",  "tensor<",  "memref<",           "\"(%",   "\"() ",     " : !",
      " @"};
  return std::ranges::any_of(
             kMarkers,
             [&](std::string_view marker) { return contains_marker(some_lines, marker); }) &&
         !first_line_of_mlir(some_lines).empty();
}

bool starts_like_mlir(std::string_view text) {
  skip_space(text);
  const std::string_view line = text.substr(0, std::min<std::size_t>(text.find('\n'), 4096));
  const std::vector<std::string_view> tokens = tokens_of(line);
  if (tokens.size() > 2 && (line[0] == '#' || line[0] == '!'))
    return tokens[0].size() > 1 && tokens[1] == "=";
  const std::string_view name = operation_starting(line);
  // `train.log:12:` is what grep puts before a line.
  if (line.find(concat(name, ':')) != std::string_view::npos) return false;
  return name == "builtin.module"
             ? is_line_of_mlir(line)
             : is_operator_name(name) &&
                   (line[0] == '"' || (line.ends_with(" {") && line[0] != '%') ||
                    line.find(" @") != std::string_view::npos ||
                    line.find(" : ") != std::string_view::npos) &&
                   (line[0] != '%' || line.find(" : ") > line.find('='));
}

std::shared_ptr<Source> plain_text_of(const std::shared_ptr<Source>& source) {
  std::shared_ptr<Source> text = as_plain_text(source);
  Mapping mapping(*text);
  const std::string_view first = first_line_of_mlir(mapping.bytes());
  LogPrefix prefix;
  prefix.read(first, LogPrefix::Numbers::count_lines);
  if (prefix.size == 0 && trimmed(first.substr(0, opening_in(first))).empty())
    return is_pass_log(*text) ? with_plain_line_ends(text, mapping) : text;
  Builder unused;
  Log log({mapping.bytes(), &mapping}, unused, is_line_of_mlir);
  std::vector<std::string> texts;
  while (LineScanner* writer = log.next_writer()) {
    std::string_view line = writer->next();
    auto& place = writer->state<std::optional<std::size_t>>();
    if (!place && is_line_of_mlir(line)) {
      place = texts.size();
      texts.emplace_back();
      const std::size_t opening = opening_in(line);
      writer->start_graph(line.substr(opening));
      line.remove_prefix(opening);
    }
    if (place && !is_warning_or_progress(line)) append(texts[*place], trimmed_end(line), '\n');
    writer->drop();
  }
  return std::make_shared<Source>(join(texts, "// -----\n"));
}

Builder read_plain(const std::shared_ptr<Source>& text) {
  Builder builder;
  const Mapping mapping(*text);
  read_modules(builder, {builder.add(text), mapping.bytes()});
  return builder;
}

Builder read(const Input& input) {
  const std::shared_ptr<Source> text = plain_text_of(input.source);
  return is_pass_log(*text) ? read_last_state(text) : read_plain(text);
}

}  // namespace irlens::mlir
