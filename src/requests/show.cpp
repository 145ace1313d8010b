#include "requests/show.h"

#include "requests/series_options.h"

namespace irlens::requests {

Options ShowRequest::own_options() {
  const Options own = {
      {"--nodes", &nodes_, "List one line for each node"},
      {"--attrs", &settings_.attributes, "List nodes with their attributes"},
      Option("--weights", &settings_.weights, "List weights too, with their first values")
          .excludes("redact"),
      {"--source", &settings_.source, "List nodes with their source lines and origins"},
      Option("--style", &style_, "PyTorch's lazy-tensor notation, or the backend's own text")
          .one_of({"lazy", "backend"})
          .excludes("series")
          .excludes("data"),
      Option("--json", &json_, "Write a JSON snapshot; add --weights to include all weights")
          .excludes("style")
          .excludes("series")
          .excludes("data"),
      Option("--redact", &settings_.redact,
             "Leave source code and trained values out of the snapshot")
          .needs("json", "is for a snapshot"),
  };
  return own + series_options(settings_);
}

std::string ShowRequest::run(const Input& input) const {
  const Model& model = *input.model;
  PrintOptions settings = settings_;
  settings.selection = select(model);
  settings.colour = caller().wants_colour;
  const bool lists_nodes = nodes_ || settings.attributes || settings.weights || settings.source ||
                           !settings.series.empty() || settings.data ||
                           !settings.selection.is_everything();
  // Source lines are the reason to give an ETRecord.
  if (input.has_etrecord) settings.source = true;

  if (style_ == "lazy") return lazy_listing(model, settings);
  if (style_ == "backend") return backend_text(model);
  if (json_) return snapshot(model, settings);
  return lists_nodes ? listing(model, settings) : summary(model, settings);
}

}  // namespace irlens::requests
