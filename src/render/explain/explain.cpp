#include "irlens/explain.h"

#include "base/fail.h"
#include "model/metadata_keys.h"
#include "render/explain/forms.h"

namespace irlens {

std::string explain(const Model& model, Subject subject, const ExplainOptions& options) {
  const render::ShownSeries shown(model, options);
  return options.json ? render::subject_json(model, subject, shown)
                      : render::subject_text(model, subject, shown, options.colour);
}

std::string explain_line(const Model& model, std::string_view place,
                         const ExplainOptions& options) {
  const std::vector<SourceLine> lines = find_source_lines(model, place);
  const render::ShownSeries shown(model, options);
  return options.json ? render::lines_json(model, lines, shown)
                      : render::lines_text(model, lines, shown, options.colour);
}

std::string explain_failure(const Model& model, const ExplainOptions& options) {
  const Map* failure = find<Map>(model.info().metadata, keys::kFailure);
  if (failure == nullptr)
    fail(
        "this is no failure bundle, so say what to explain: a node, or a line such as "
        "model.py:102");
  const render::ShownSeries shown(model, options);
  return options.json ? render::failure_json(model, failure->entries, shown)
                      : render::failure_text(model, failure->entries, shown, options.colour);
}

}  // namespace irlens
