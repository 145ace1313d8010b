#include <algorithm>
#include <optional>

#include "analysis/select/operator_pattern.h"
#include "base/fail.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/steps.h"
#include "diff/wording.h"
#include "formats/stages/sources.h"

namespace irlens {
namespace {

struct Pass {
  std::string name;
  std::string group;
  std::string cause;
  std::string against;  // Set unless it is compared with the stage just before it.
  std::optional<std::size_t> earlier;
  std::vector<std::string> changes;
  std::vector<std::string> unknown;  // Only where no change shows.
  std::vector<std::string> remarks;
  bool is_damaged = false;
  std::size_t count = 0;  // Of the operator that was asked for.
  std::optional<std::size_t> count_before;
  std::string part;
  std::string failure;
};

void compare_stages(Pass& pass, const Model& before, const Model& after,
                    const PassOptions& options) {
  const Diff found = diff(before, after, options.diff);
  if (found.has_changes()) {
    pass.changes = options.diff.weights ? changes_lines(found, options.nodes)
                                        : summary_lines(found, options.nodes);
  } else if (!found.is_same()) {
    pass.unknown = {unknown_verdict(found)};
  }
  if (found.has_changes() && !found.unknown.empty())
    pass.changes.push_back("more may differ, as " + join(found.unknown, "; and "));
  pass.remarks = found.remarks;
}

// Each stage is a part of the program, so the counts are kept up by what each pass adds and
// removes.
std::vector<Pass> passes_on_parts(Stages& stages, const PassOptions& options) {
  std::vector<Pass> passes;
  OperatorFilter is_wanted(options.op);
  const auto count = [&](const Stage::ListOperators& list) {
    std::size_t found = 0;
    list([&](std::string_view name, std::size_t times) { found += is_wanted(name) ? times : 0; });
    return found;
  };
  for (std::size_t index = 0, total = 0; index < stages.size(); ++index) {
    const Stage& stage = stages.about(index);
    const Stage::Part& part = stage.part.value();  // NOLINT(bugprone-unchecked-optional-access)
    Pass& pass = passes.emplace_back(Pass{.name = printable(stage.label),
                                          .cause = printable(stage.label),
                                          .count = total,
                                          .part = printable(part.title),
                                          .failure = printable(stage.failure)});
    if (part.load_before) pass.count_before = total;
    if (part.is_unchanged) continue;
    if (!options.op.empty()) {
      const std::size_t own = count(part.operators);
      // A module that is dumped for the first time holds the functions that were dumped before it.
      total = part.load_before ? total + own - std::min(total + own, count(part.operators_before))
                               : own + (part.title.find("module") == std::string::npos ? total : 0);
      if (part.load_before || total != pass.count) pass.count = total;
      if (!part.load_before && total == passes[index - std::min<std::size_t>(index, 1)].count &&
          index > 0)
        pass.count_before = total;
      continue;
    }
    try {
      const auto after = stages[index];
      require_whole(*after);
      if (!part.load_before) continue;
      const Model before = part.load_before();
      require_whole(before);
      compare_stages(pass, before, *after, options);
    } catch (const Error& error) {
      pass.is_damaged = true;
      pass.unknown = {concat("damaged, and left out: ", printable(error.what()))};
    }
  }
  return passes;
}

std::vector<Pass> passes_in(Stages& stages, const PassOptions& options) {
  if (stages.about(0).part) return passes_on_parts(stages, options);
  std::vector<Pass> passes;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    Pass& pass =
        passes.emplace_back(Pass{printable(stages.label(index)), printable(stages.group(index)),
                                 printable(stages.cause(index))});
    pass.earlier = stages.previous(index);
    if (pass.earlier && passes[*pass.earlier].is_damaged)
      pass.cause = pass.name + ", or the damaged stage before it";
    while (pass.earlier && passes[*pass.earlier].is_damaged)
      pass.earlier = passes[*pass.earlier].earlier;
    if (pass.earlier && *pass.earlier + 1 != index) pass.against = passes[*pass.earlier].name;
    if (pass.earlier) pass.count_before = passes[*pass.earlier].count;
    const auto before = pass.earlier && options.op.empty() ? stages[*pass.earlier] : nullptr;
    try {
      const auto after = stages[index];
      require_whole(*after);
      if (!options.op.empty()) pass.count = count_operators(*after, options.op);
      if (before) compare_stages(pass, *before, *after, options);
    } catch (const Error& error) {
      pass.is_damaged = true;
      pass.unknown = {concat("damaged, and left out: ", printable(error.what()))};
    }
  }
  return passes;
}

void describe_counts(std::vector<Pass>& passes, std::string_view op) {
  if (std::ranges::count(passes, 0, &Pass::count) == std::ssize(passes))
    fail("no snapshot has an operator {}", in_quotes(op));
  for (Pass& pass : passes) {
    const std::size_t before = pass.count_before.value_or(pass.count);
    if (before != pass.count && !pass.is_damaged)
      pass.changes = {concat(pass.count > before ? "introduced " : "removed ",
                             std::max(before, pass.count) - std::min(before, pass.count), "× ",
                             printable(op), ", which leaves ", pass.count)};
  }
}

std::string passes_json(const std::vector<Pass>& passes, const PassOptions& options) {
  JsonWriter json;
  json.object([&] {
    json.key("passes").records(passes, [&](const Pass& pass) {
      json.field("name", pass.name);
      if (!pass.group.empty()) json.field("group", pass.group);
      if (!pass.part.empty()) json.field("on", pass.part);
      if (!pass.failure.empty()) json.field("failure", pass.failure);
      if (pass.cause != pass.name) json.field("follows_a_gap", true);
      if (!pass.against.empty()) json.field("against", pass.against);
      const auto write_line = [&](const std::string& line) { json.value(line); };
      json.key("summary").array(pass.changes, write_line);
      if (!pass.unknown.empty()) json.key("unknown").array(pass.unknown, write_line);
      if (!pass.remarks.empty()) json.key("remarks").array(pass.remarks, write_line);
      if (pass.is_damaged) json.field("damaged", true);
      if (!options.op.empty()) json.field("count", pass.count);
    });
  });
  return json.finish();
}

std::string passes_text(const std::vector<Pass>& passes, const PassOptions& options) {
  std::string text;
  std::string_view group;
  std::size_t changing = 0;
  std::size_t compared = 0;
  std::size_t damaged = 0;
  const auto first_dumps = std::ranges::count_if(
      passes, [](const Pass& pass) { return !pass.part.empty() && !pass.count_before; });
  for (const Pass& pass : passes) {
    std::vector<std::string> lines = pass.changes.empty() ? pass.unknown : pass.changes;
    if (!pass.count_before && pass.count > 0)
      lines = {concat("starts with ", pass.count, "× ", printable(options.op))};
    if (!pass.changes.empty()) ++changing;
    if (pass.is_damaged) ++damaged;
    if (pass.count_before && !pass.is_damaged) ++compared;
    if (!pass.failure.empty()) lines.insert(lines.begin(), pass.failure);
    if (lines.empty()) continue;
    if (std::exchange(group, pass.group) != pass.group && !pass.name.starts_with(pass.group))
      append(text, text.empty() ? "" : "\n", pass.group, ":\n");
    append(text, pass.is_damaged ? pass.name : pass.cause,
           pass.part.empty() ? "" : ", on " + pass.part,
           pass.against.empty() || pass.is_damaged ? "" : ", against " + pass.against, "\n    ",
           join(lines, "\n    "), '\n');
  }
  append(text, changing, " of ", compared, " passes changed ",
         options.op.empty() ? "the graph" : concat("the number of ", printable(options.op)),
         damaged == 0 ? "" : concat("; ", counted(damaged, "stage"), " could not be read"),
         first_dumps == 0 ? ""
                          : concat("; for ", counted(first_dumps, "dump"),
                                   " there is no earlier one to compare with"),
         '\n');
  const auto remarked =
      std::ranges::find_if(passes, [](const Pass& pass) { return !pass.remarks.empty(); });
  if (changing == 0 && remarked != passes.end())
    append(text, "but ", join(remarked->remarks, "; "), '\n');
  return text;
}

}  // namespace

PassReport diff_passes(const std::filesystem::path& folder, const PassOptions& options) {
  Stages stages = open_stages(
      folder, {.ignore_external_data = options.ignore_external_data, .infer_shapes = false});
  if (!options.graph.empty() && !stages.keep_group(options.graph))
    fail("{} has no module or compilation {}; to compare two graphs, give --graph twice",
         folder.string(), in_quotes(options.graph));
  if (stages.are_steps && options.op.empty()) return diffing::report_steps(stages, options);
  std::vector<Pass> passes = passes_in(stages, options);
  if (!options.op.empty()) describe_counts(passes, options.op);
  return {
      options.json ? passes_json(passes, options) : passes_text(passes, options),
      std::ranges::any_of(
          passes, [](const Pass& pass) { return !pass.changes.empty() || !pass.failure.empty(); }),
      std::ranges::any_of(passes, [](const Pass& pass) { return !pass.unknown.empty(); })};
}

}  // namespace irlens
