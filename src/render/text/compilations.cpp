#include "render/text/compilations.h"

#include <algorithm>
#include <map>

#include "base/format.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/wording.h"
#include "model/builder.h"
#include "model/entry_graphs.h"
#include "model/source_lines.h"
#include "render/text/table.h"

namespace irlens::render {
namespace {

// Compares the first graph of a recompilation with that of the compilation before it. Each
// comparison takes time for the whole model, so a large log gets only the first few.
class GraphChanges {
 public:
  GraphChanges(const Model& model, const CompileLog& log) : model_(model), log_(log) {
    for (const GraphId id : find_entry_graphs(model)) graphs_.emplace(model[id].name, id);
  }

  GraphId graph_named(std::string_view name) const {
    const auto found = graphs_.find(name);
    return found == graphs_.end() ? GraphId::none : found->second;
  }

  /// Empty if it is not known.
  std::optional<std::vector<std::string>> of(const Compilation& later) {
    constexpr std::size_t kMostNodesCompared = 1'000'000;
    const Compilation* earlier = log_.previous(later);
    if (earlier == nullptr || later.stages.empty() || compared_ > kMostNodesCompared)
      return std::nullopt;
    const std::array ids{graph_named(earlier->stages[0]), graph_named(later.stages[0])};
    if (ids[0] == GraphId::none || ids[1] == GraphId::none) return std::nullopt;
    compared_ += model_.nodes().size();
    const Model a = Builder(model_).finish(ids[0]);
    const Model b = Builder(model_).finish(ids[1]);
    return summary_lines(diff(a, b), false);
  }

 private:
  const Model& model_;
  const CompileLog& log_;
  std::map<std::string_view, GraphId> graphs_;
  std::size_t compared_ = 0;
};

std::string place_text(std::string_view file, std::int64_t line) {
  const std::string text = file_and_line({file, static_cast<std::uint32_t>(line)});
  return printable(line == 0 ? text.substr(0, text.rfind(':')) : text);
}

std::size_t operator_count(const Model& model, GraphId graph) {
  return static_cast<std::size_t>(
      std::ranges::count_if(model[graph].nodes, [&](NodeId id) { return !model[id].is_implied; }));
}

void add_lines(Table& table, std::string label, const std::vector<std::string>& lines,
               std::size_t most) {
  constexpr std::size_t kLongestLine = 200;
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), most)))
    table.add({std::exchange(label, ""), printable(shortened(line, kLongestLine))});
  if (lines.size() > most)
    table.add({"", concat("and ", with_commas(lines.size() - most), " more")});
}

std::vector<std::string> lines_in(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) lines.emplace_back(take_until(text, "\n"));
  return lines;
}

void write_compilation(std::string& out, const Model& model, const Compilation& own,
                       GraphChanges& changes, bool colour) {
  constexpr std::size_t kMostLines = 5;
  out += '\n';
  paint(out, printable(own.name()), Ink::heading, colour);
  append(out, "  ", own.is_function_guessed ? "probably " : "",
         own.function.empty() ? "unknown function" : printable(own.function),
         own.file.empty() ? ""
                          : concat(own.line == 0 ? " in " : " at ", place_text(own.file, own.line)),
         own.seconds ? formatted(", {:.3g} s", *own.seconds) : "", '\n');
  Table table({{Ink::dim}, {}});
  if (own.is_recompilation())
    add_lines(table, "Recompiled",
              lines_in(own.reason.empty() ? "the log does not say why" : own.reason), kMostLines);
  if (const auto lines = changes.of(own))
    add_lines(table, "Changes", lines->empty() ? lines_in("none in the graph") : *lines,
              kMostLines);
  add_lines(table, "Failed", lines_in(own.failure), kMostLines);
  std::vector<std::string> rows;
  for (const std::string& stage : own.stages) {
    if (const GraphId id = changes.graph_named(stage); id != GraphId::none)
      rows.push_back(concat(stage, ", ", counted(operator_count(model, id), "node")));
  }
  add_lines(table, "Stages", rows, SIZE_MAX);
  rows.clear();
  for (const Compilation::Kernel& kernel : own.kernels)
    rows.push_back(concat(kernel.name, kernel.is_backward ? " (backward): " : ": ",
                          join_some(kernel.nodes, 2 * kMostLines)));
  add_lines(table, "Kernels", rows, 2 * kMostLines);
  table.write(out, "    ", colour);
}

std::optional<std::string_view> unless_empty(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional<std::string_view>(text);
}

}  // namespace

void write_compilations(std::string& out, const Model& model, const CompileLog& log, bool colour) {
  GraphChanges changes(model, log);
  for (const Compilation& own : log.compilations)
    write_compilation(out, model, own, changes, colour);
  if (!log.graph_breaks.empty()) {
    paint(out += '\n', "Graph breaks", Ink::heading, colour);
    Table table({{}, {}});
    for (const GraphBreak& each : log.graph_breaks)
      table.add({each.file.empty() ? "unknown line" : place_text(each.file, each.line),
                 printable(shortened(each.reason, 200))});
    table.write(out += '\n', "    ", colour);
  }
}

void write_compilations(JsonWriter& json, const Model& model, const CompileLog& log) {
  GraphChanges changes(model, log);
  const auto write_text = [&](const std::string& text) { json.value(text); };
  const auto write_place = [&](const std::string& file, std::int64_t line) {
    json.field("file", unless_empty(file));
    json.field("line", line > 0 ? std::optional(line) : std::nullopt);
  };
  json.key("compilations").records(log.compilations, [&](const Compilation& own) {
    json.field("id", own.id);
    if (!own.process.empty()) json.field("process", own.process);
    json.field("function", unless_empty(own.function));
    if (own.is_function_guessed) json.field("function_is_guessed", true);
    write_place(own.file, own.line);
    json.field("seconds", own.seconds);
    json.field("reason", unless_empty(own.reason));
    if (const auto lines = changes.of(own)) json.key("changes").array(*lines, write_text);
    if (!own.failure.empty()) json.field("failure", own.failure);
    json.key("stages").array(own.stages, write_text);
    json.key("kernels").records(own.kernels, [&](const Compilation::Kernel& kernel) {
      json.field("name", kernel.name);
      if (kernel.is_backward) json.field("backward", true);
      json.key("nodes").array(kernel.nodes, write_text);
    });
  });
  json.field("recompilations",
             log.lists_all_compilations ? std::optional(log.count_recompilations()) : std::nullopt);
  json.key("graph_breaks").records(log.graph_breaks, [&](const GraphBreak& each) {
    json.field("reason", each.reason);
    write_place(each.file, each.line);
    json.field("times", each.times);
  });
  json.field("lists_all_graph_breaks", log.lists_all_graph_breaks);
}

}  // namespace irlens::render
