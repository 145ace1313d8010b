#include "formats/fx/reader.h"

#include <algorithm>

#include "base/strings.h"
#include "formats/fx/graph_reader.h"
#include "formats/fx/printout.h"
#include "formats/support/called_graphs.h"
#include "formats/support/scanner.h"

namespace irlens::fx {
namespace {

// What tells generated code from a model's source.
constexpr std::string_view kMarksOfCode[] = {"# File: ", "# No stacktrace found",
                                             "ExportedProgram:", "class GraphModule(",
                                             "class <lambda>("};

bool frees_values(std::string_view line) {
  return trimmed(line).ends_with(" = None") && line.find(";  ") != std::string_view::npos;
}

// By place: how many statements read or call that nested class.
std::vector<std::size_t> count_callers(const Printout& printout) {
  std::vector<std::size_t> callers(printout.functions.size());
  for (const Function& function : printout.functions) {
    for (const Statement& statement : function.statements) {
      const auto found = function.nested.find(statement.target);
      if (found != function.nested.end() &&
          (statement.kind == kGetAttr || statement.kind == kModule))
        ++callers[found->second];
    }
  }
  return callers;
}

}  // namespace

bool recognises(std::string_view text) {
  const auto holds = [text](std::string_view mark) { return contains_marker(text, mark); };
  if (!holds("users=") && !holds(kForward)) return false;
  std::vector<std::string_view> lines = lines_of(text);
  std::erase_if(lines, is_quoted_printout);
  const auto is_node = [](std::string_view line) {
    return parse_graph_line(find_graph_line(line)).has_value();
  };
  const auto starts_code = [](std::string_view line) {
    return line.find(kForward) != std::string_view::npos && opens_something(line);
  };
  return std::ranges::any_of(lines, is_node) ||
         (std::ranges::any_of(lines, starts_code) &&
          (std::ranges::any_of(kMarksOfCode, holds) || std::ranges::any_of(lines, frees_values)));
}

Builder read(const Text& text) {
  Builder builder;
  builder.limit_memory_for(text.bytes.size());
  Log log(text, builder, opens_something);
  const Printout printout(log, builder);
  const std::vector<std::size_t> callers = count_callers(printout);
  std::vector<CalledGraphs::Listed> listed;
  std::size_t entries = 0;
  for (const Function& function : printout.functions) {
    const std::string_view name =
        function.is_nested
            ? function.name
            : builder.copy(entries++ == 0 ? "forward" : concat("forward_", entries - 1));
    listed.push_back({name, !function.is_nested, callers[listed.size()]});
  }
  CalledGraphs graphs(builder, std::move(listed));
  graphs.read_all([&](std::size_t place, GraphDraft& draft) {
    const Function& function = printout.functions[place];
    read_function(builder, graphs, function, draft);
    if (!function.is_nested) log.record_writer(draft.id(), *function.writer);
  });
  log.describe_writers();
  builder.info().format =
      std::ranges::any_of(printout.functions, &Function::is_code) ? "fx-code" : "fx-graph";
  return builder;
}

}  // namespace irlens::fx
