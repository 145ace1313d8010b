#include "diff/steps.h"

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/structure/value_text.h"
#include "base/arithmetic.h"
#include "base/json_writer.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "dialects/operators.h"
#include "diff/wording.h"
#include "irlens/error.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/source_lines.h"

namespace irlens::diffing {
namespace {

// A new graph is compared with this many earlier ones, those of the nearest sizes.
constexpr std::size_t kCandidates = 3;

struct Step {
  std::string name;
  std::string place;
  std::size_t nodes = 0;
  std::optional<std::size_t> same_as;
  std::optional<std::size_t> nearest;
  std::string cause;
  std::vector<std::string> changes;
  std::string damage;
};

std::size_t size_of(const Diff& found) {
  const GraphDiff& graph = found.graphs[0];
  return graph.added.size() + graph.removed.size() +
         static_cast<std::size_t>(std::ranges::count_if(
             graph.pairs, [](const Pair& pair) { return pair.change != Pair::Change::same; }));
}

// The first node that differs, since the others mostly follow from it. Inputs have no line of their
// own, so that of a reader is given.
std::string first_difference(const Diff& found) {
  const GraphDiff& graph = found.graphs[0];
  const Model* model = found.b;
  NodeId first = graph.added.empty() ? NodeId::none : graph.added[0];
  std::string what = "added";
  for (const Pair& pair : graph.pairs) {
    if (pair.change == Pair::Change::same || pair.is_propagated || pair.b[0] > first) continue;
    first = pair.b[0];
    what = join(change_lines(found, pair), "; ");
  }
  if (first == NodeId::none && !graph.removed.empty()) {
    model = found.a;
    first = graph.removed[0];
    what = "removed";
  }
  if (first == NodeId::none)
    return found.has_changes() ? "its outputs" : "only the order of its nodes";
  const Frame* frame = source_frame(*model, (*model)[first]);
  for_each_user(*model, first, [&](NodeId user) {
    if (frame == nullptr) frame = source_frame(*model, (*model)[user]);
  });
  return concat(describe(*model, first),
                frame == nullptr ? "" : " at " + printable(file_and_line(*frame)), ": ", what);
}

void explain_new_graph(Stages& stages, std::vector<Step>& steps, const Model& model,
                       std::vector<std::size_t> earlier, const PassOptions& options) {
  Step& step = steps.back();
  std::ranges::reverse(earlier);
  std::ranges::stable_sort(earlier, {}, [&](std::size_t index) {
    return std::max(steps[index].nodes, step.nodes) - std::min(steps[index].nodes, step.nodes);
  });
  earlier.resize(std::min(earlier.size(), kCandidates));
  std::size_t smallest = SIZE_MAX;
  for (const std::size_t index : earlier) {
    const auto before = stages[index];
    const Diff found = diff(*before, model, options.diff);
    if (size_of(found) >= smallest) continue;
    smallest = size_of(found);
    step.nearest = index;
    step.cause = first_difference(found);
    step.changes = summary_lines(found, options.nodes);
  }
}

std::string steps_json(const std::vector<Step>& steps) {
  JsonWriter json;
  json.object([&] {
    json.key("passes").records(steps, [&](const Step& step) {
      json.field("name", step.name);
      json.field("place", step.place);
      json.key("summary").array(step.changes, [&](const std::string& line) { json.value(line); });
      if (!step.damage.empty()) {
        json.field("damaged", true);
        json.key("unknown").array(std::array{step.damage},
                                  [&](const std::string& line) { json.value(line); });
        return;
      }
      json.field("same_as", step.same_as ? std::optional(steps[*step.same_as].name) : std::nullopt);
      if (!step.nearest) return;
      json.field("against", steps[*step.nearest].name);
      json.field("first_difference", step.cause);
    });
  });
  return json.finish();
}

std::string steps_text(const std::vector<Step>& steps, std::size_t graphs, bool lists_all) {
  constexpr std::size_t kMostLines = 4;
  constexpr std::size_t kMostNames = 6;
  std::map<std::size_t, std::vector<std::string>> repeats;
  for (const Step& step : steps) {
    if (step.same_as) repeats[*step.same_as].push_back(step.name);
  }
  std::string text;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    if (step.same_as) continue;
    if (!step.damage.empty()) {
      append(text, step.name, "\n    damaged, and left out: ", step.damage, '\n');
      continue;
    }
    append(text, step.name, step.place.empty() ? "" : ", ", step.place, ": compiled",
           step.nearest ? " anew" : "", '\n');
    if (step.nearest)
      append(text, "    first differs from ", steps[*step.nearest].name, " in ", step.cause, '\n');
    const std::size_t shown =
        lists_all ? step.changes.size() : std::min(step.changes.size(), kMostLines);
    for (const std::string& line : std::span(step.changes).first(shown))
      append(text, "    ", line, '\n');
    if (shown < step.changes.size())
      append(text, "    and ", counted(step.changes.size() - shown, "more line"),
             "; see --nodes\n");
    if (repeats.contains(index))
      append(text, "    the same graph runs in ", join_some(repeats[index], kMostNames), '\n');
  }
  return concat(text, counted(steps.size(), "step"), " with ", counted(graphs, "different graph"),
                '\n');
}

}  // namespace

bool has_steps(const Model& model) {
  return !model.nodes().empty() &&
         find<std::string_view>(model.nodes()[0].metadata, keys::kLazyShape) != nullptr;
}

std::uint64_t hash_of_step(const Model& model, GraphId graph) {
  const Operators operators(model);
  const auto hash_text = std::hash<std::string_view>();
  std::uint64_t hash = 0;
  for (const NodeId id : model[graph].nodes) {
    const Node& node = model[id];
    hash = mix(hash, hash_text(node.op));
    for (const Operand& operand : node.inputs) {
      const NodeId producer =
          operand.value == ValueId::none ? NodeId::none : model[operand.value].producer;
      if (producer == NodeId::none) continue;
      const auto results = model[producer].outputs;
      hash = mix(mix(hash, model[producer].index),
                 std::ranges::find(results, operand.value) - results.begin());
    }
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none) hash = mix(hash, hash_text(to_string(model[result].type)));
    }
    for (const Attribute& entry : node.attributes) {
      if (entry.name == "ROOT" || !operators.is_bookkeeping(node, entry.name))
        hash = mix(mix(hash, hash_text(entry.name)),
                   hash_text(value_text(model, entry.value, kWholeValue)));
    }
  }
  return hash;
}

PassReport report_steps(Stages& stages, const PassOptions& options) {
  std::vector<Step> steps;
  std::map<std::uint64_t, std::size_t> first_uses;
  std::vector<std::size_t> compiled;
  for (std::size_t index = 0; index < stages.size(); ++index) {
    Step& step = steps.emplace_back(Step{printable(stages.label(index))});
    try {
      const auto model = stages[index];
      require_whole(*model);
      const Graph& graph = (*model)[model->main_graph()];
      const auto* description = find<std::string_view>(graph.metadata, keys::kDescription);
      step.place = description == nullptr ? "" : printable(*description);
      step.nodes = graph.nodes.size();
      const auto [first, is_new] =
          first_uses.try_emplace(hash_of_step(*model, model->main_graph()), index);
      if (!is_new) {
        step.same_as = first->second;
        continue;
      }
      explain_new_graph(stages, steps, *model, compiled, options);
      compiled.push_back(index);
    } catch (const Error& error) {
      step.damage = printable(error.what());
    }
  }
  return {options.json ? steps_json(steps) : steps_text(steps, compiled.size(), options.nodes),
          compiled.size() > 1,
          std::ranges::any_of(steps, [](const Step& step) { return !step.damage.empty(); })};
}

}  // namespace irlens::diffing
