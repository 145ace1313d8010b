#include "requests/explain.h"

#include "base/fail.h"
#include "requests/series_options.h"

namespace irlens::requests {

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
  if (node_) return explain(model, find_subject(model, *node_), settings);
  return line_ ? explain_line(model, *line_, settings) : explain_failure(model, settings);
}

}  // namespace irlens::requests
