#include <algorithm>

#include "analysis/select/operator_pattern.h"
#include "base/fail.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/wording.h"
#include "formats/stages/sources.h"

namespace irlens {
namespace {

struct Step {
  std::string name;
  std::vector<std::string> changes;
  std::vector<std::string> unknown;  // Only where no change shows.
  std::vector<std::string> remarks;
  std::size_t count = 0;  // Of the operator that was asked for.
};

std::vector<Step> steps_in(Stages stages, const PassOptions& options) {
  std::vector<Step> steps;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    const auto before = index == 0 ? nullptr : stages[index - 1];
    const auto after = stages[index];
    Step& step = steps.emplace_back(Step{printable(stages.label(index))});
    if (!options.op.empty()) {
      step.count = count_operators(*after, options.op);
    } else if (before) {
      const Diff found = diff(*before, *after, options.diff);
      if (found.has_changes()) {
        step.changes =
            options.diff.weights ? changes_lines(found, false) : summary_lines(found, false);
      } else if (!found.is_same()) {
        step.unknown = {unknown_verdict(found)};
      }
      step.remarks = found.remarks;
    }
  }
  return steps;
}

void describe_counts(std::vector<Step>& steps, std::string_view op) {
  if (std::ranges::count(steps, 0, &Step::count) == std::ssize(steps))
    fail("no snapshot has an operator {}", in_quotes(op));
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const std::size_t before = steps[i - 1].count;
    const std::size_t after = steps[i].count;
    if (before != after)
      steps[i].changes = {concat(after > before ? "introduced " : "removed ",
                                 std::max(before, after) - std::min(before, after), "× ",
                                 printable(op), ", which leaves ", after)};
  }
}

}  // namespace

PassReport diff_passes(const std::filesystem::path& folder, const PassOptions& options) {
  std::vector<Step> steps = steps_in(
      open_stages(folder,
                  {.ignore_external_data = options.ignore_external_data, .infer_shapes = false}),
      options);
  if (!options.op.empty()) describe_counts(steps, options.op);
  const auto quiet = static_cast<std::size_t>(
      std::ranges::count_if(steps, [](const Step& step) { return step.changes.empty(); }));
  PassReport report{{},
                    quiet < steps.size(),
                    std::ranges::any_of(steps, [](const Step& s) { return !s.unknown.empty(); })};
  if (options.json) {
    JsonWriter json;
    json.object([&] {
      json.key("passes").records(steps, [&](const Step& step) {
        json.field("name", step.name);
        const auto write_line = [&](const std::string& line) { json.value(line); };
        json.key("summary").array(step.changes, write_line);
        if (!step.unknown.empty()) json.key("unknown").array(step.unknown, write_line);
        if (!step.remarks.empty()) json.key("remarks").array(step.remarks, write_line);
        if (!options.op.empty()) json.field("count", step.count);
      });
    });
    report.text = json.finish();
    return report;
  }
  if (steps[0].count > 0)
    append(report.text, steps[0].name, "\n    starts with ", steps[0].count, "× ",
           printable(options.op), '\n');
  for (const Step& step : steps) {
    const std::vector<std::string>& lines = step.changes.empty() ? step.unknown : step.changes;
    if (!lines.empty()) append(report.text, step.name, "\n    ", join(lines, "\n    "), '\n');
  }
  append(report.text, steps.size() - quiet, " of ", steps.size() - 1, " passes changed ",
         options.op.empty() ? "the graph\n" : "their number\n");
  const auto remarked =
      std::ranges::find_if(steps, [](const Step& s) { return !s.remarks.empty(); });
  if (!report.has_changes && remarked != steps.end())
    append(report.text, "but ", join(remarked->remarks, "; "), '\n');
  return report;
}

}  // namespace irlens
