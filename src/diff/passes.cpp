#include <algorithm>
#include <map>

#include "analysis/node_lookup.h"
#include "base/fail.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/wording.h"
#include "irlens/load.h"

namespace irlens {
namespace {

namespace fs = std::filesystem;

struct Step {
  std::string name;
  std::vector<std::string> changes;
  std::size_t count = 0;  // Of the operator that was asked for.
};

std::vector<fs::path> numbered_files(const fs::path& folder) {
  std::multimap<std::pair<std::uint64_t, fs::path>, fs::path> sorted;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    const auto number =
        parse_number<std::uint64_t>(name.substr(0, name.find_first_not_of("0123456789")));
    if (number && entry.path().extension() != ".data")
      sorted.emplace(std::pair(*number, entry.path()), entry.path());
  }
  if (error)
    fail("{}: {}; name two models, or a folder of passes", folder.string(), error.message());
  if (sorted.size() < 2)
    fail("{} has fewer than two files whose names start with a number", folder.string());
  std::vector<fs::path> files;
  for (const auto& [key, path] : sorted) files.push_back(path);
  return files;
}

std::vector<Step> steps_in(const fs::path& folder, const PassOptions& options) {
  std::vector<Step> steps;
  std::optional<Model> before;
  for (const fs::path& file : numbered_files(folder)) {
    Model model = load(file);
    Step& step = steps.emplace_back(Step{printable(file.stem().string())});
    if (!options.op.empty()) {
      step.count = std::ranges::count_if(
          model.nodes(), [&](const Node& node) { return matches_operator(options.op, node.op); });
    } else if (before) {
      const Diff found = diff(*before, model, options.diff);
      if (!found.is_same()) step.changes = summary_lines(found, false);
    }
    before = std::move(model);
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

PassReport diff_passes(const fs::path& folder, const PassOptions& options) {
  std::vector<Step> steps = steps_in(folder, options);
  if (!options.op.empty()) describe_counts(steps, options.op);
  const auto quiet = static_cast<std::size_t>(
      std::ranges::count_if(steps, [](const Step& step) { return step.changes.empty(); }));
  PassReport report{{}, quiet < steps.size()};
  if (options.json) {
    JsonWriter json;
    json.object([&] {
      json.key("passes").records(steps, [&](const Step& step) {
        json.field("name", step.name);
        json.key("summary").array(step.changes, [&](const std::string& line) { json.value(line); });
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
    if (!step.changes.empty())
      append(report.text, step.name, "\n    ", join(step.changes, "\n    "), '\n');
  }
  append(report.text, steps.size() - quiet, " of ", steps.size() - 1, " passes changed ",
         options.op.empty() ? "the graph\n" : "their number\n");
  return report;
}

}  // namespace irlens
