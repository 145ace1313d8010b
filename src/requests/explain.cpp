#include "requests/explain.h"

#include "base/fail.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "diff/history.h"
#include "formats/stages/sources.h"
#include "requests/series_options.h"

namespace irlens::requests {

namespace {

// The node is looked for in the chosen stage, or else from the last stage backward. Empty if no
// stage has such a node.
std::optional<std::string> explain_history(const Input& input, const std::string& name,
                                           const ExplainOptions& options) {
  Stages stages = open_stages(input.passes, {.ignore_external_data = true});
  std::vector<std::size_t> places;
  if (!input.chosen_graph.empty() && !stages.keep_group(input.chosen_graph)) {
    places = stages.choose(input.chosen_graph);
  } else {
    for (std::size_t index = stages.size(); index-- > 0;) places.push_back(index);
  }
  for (const std::size_t index : places) {
    Subject found;
    try {
      found = find_subject(*stages[index], name);
    } catch (const Error&) {
      continue;
    }
    if (!std::holds_alternative<NodeId>(found)) break;
    const std::string heading =
        options.json ? "" : concat("In stage ", printable(stages.label(index)), '\n');
    return heading + explain(with_history(stages, index, std::get<NodeId>(found)), found, options);
  }
  return std::nullopt;
}

}  // namespace

Options ExplainRequest::options() {
  const Options own = {
      {"NODE", &node_, "A node by name, result or index; an input; a weight"},
      {"--line FILE:N", &line_, "List the nodes that this line of source made"},
      {"--json", &settings_.json, "Write JSON"},
  };
  return own + series_options(settings_);
}

void ExplainRequest::validate_further() {
  if ((node_ || subject) && line_) fail("give a node or {}, not both", spelled("line"));
}

std::string ExplainRequest::run(const Input& input) const {
  const Model& model = *input.model;
  ExplainOptions settings = settings_;
  settings.colour = caller().wants_colour;
  if (subject) return explain(model, *subject, settings);
  if (node_ && !input.passes.empty()) {
    if (std::optional<std::string> text = explain_history(input, *node_, settings))
      return std::move(*text);
  }
  if (node_) return explain(model, find_subject(model, *node_), settings);
  return line_ ? explain_line(model, *line_, settings) : explain_failure(model, settings);
}

}  // namespace irlens::requests
