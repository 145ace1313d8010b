#include "formats/fx/reader.h"

#include <algorithm>

#include "base/strings.h"
#include "base/unicode.h"
#include "formats/fx/graph_reader.h"
#include "formats/fx/printout.h"
#include "formats/support/called_graphs.h"
#include "formats/support/scanner.h"

namespace irlens::fx {
namespace {

// What tells generated code from a model's source.
constexpr std::string_view kMarkersOfGeneratedCode[] = {"# File: ", "# No stacktrace found",
                                                        "ExportedProgram:", "class GraphModule(",
                                                        "class <lambda>("};

bool frees_values(std::string_view line) {
  return trimmed(line).ends_with(" = None") && line.find(";  ") != std::string_view::npos;
}

// For each function of the printout, how many statements read or call it as a nested class.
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

// Only the signature tells an exported program's weights from its inputs. Without the heading, the
// sign of such a program is the prefix that torch.export gives to the names of parameters.
void report_missing_signature(Builder& builder, const Function& function, std::string_view name) {
  const auto is_parameter = [](const Statement& statement) {
    return statement.kind == kPlaceholder && statement.name.starts_with("p_");
  };
  if (function.has_signature || !function.is_code || function.is_nested) return;
  if (!function.is_exported_program && std::ranges::none_of(function.statements, is_parameter))
    return;
  builder.note(concat("the graph ", in_quotes(name),
                      " has no \"Graph signature:\" after it, so any weights are counted as "
                      "inputs; copy all that print(program) gives"));
}

}  // namespace

bool recognises(std::string_view text) {
  const auto holds = [text](std::string_view marker) { return contains_marker(text, marker); };
  if (!holds("users=") && !holds(kForward)) return false;
  std::vector<std::string_view> lines = lines_of(text);
  std::erase_if(lines, is_quoted_printout);
  const auto is_node = [](std::string_view line) {
    return parse_graph_line(find_graph_line(line)).has_value();
  };
  const auto starts_code = [](std::string_view line) {
    return line.find(kForward) != std::string_view::npos && starts_graph_part(line);
  };
  return std::ranges::any_of(lines, is_node) ||
         (std::ranges::any_of(lines, starts_code) &&
          (std::ranges::any_of(kMarkersOfGeneratedCode, holds) ||
           std::ranges::any_of(lines, frees_values)));
}

void read_into(Builder& builder, const Text& text, std::string_view first_name) {
  Log log(text, builder, starts_graph_part);
  const Printout printout(log, builder);
  const std::vector<std::size_t> callers = count_callers(printout);
  std::vector<CalledGraphs::Declared> listed;
  std::size_t entries = 0;
  for (const Function& function : printout.functions) {
    const std::string_view name =
        function.is_nested ? function.name
                           : builder.copy(entries++ == 0 ? std::string(first_name)
                                                         : concat(first_name, '_', entries - 1));
    report_missing_signature(builder, function, name);
    listed.push_back({name, !function.is_nested, callers[listed.size()]});
  }
  CalledGraphs graphs(builder, std::move(listed));
  graphs.read_all([&](std::size_t index, GraphDraft& draft) {
    const Function& function = printout.functions[index];
    read_function(builder, graphs, function, draft);
    if (!function.is_nested) log.record_writer(draft.id(), *function.writer);
  });
  log.describe_writers();
  if (builder.info().format != "fx-code")
    builder.info().format =
        std::ranges::any_of(printout.functions, &Function::is_code) ? "fx-code" : "fx-graph";
}

Builder read(const Text& text) {
  Builder builder;
  builder.limit_memory_for(text.bytes.size());
  read_into(builder, text, "forward");
  return builder;
}

}  // namespace irlens::fx
