#include "requests/stats.h"

#include "requests/series_options.h"

namespace irlens::requests {

Options StatsRequest::own_options() {
  const Options own = {
      {"--json", &json_, "Write JSON"},
      {"--weights", &settings_.weights, "Add the range, mean and deviation of each weight"},
  };
  return own + series_options(settings_);
}

std::string StatsRequest::run(const Input& input) const {
  const Model& model = *input.model;
  PrintOptions settings = settings_;
  settings.selection = select(model);
  settings.colour = caller().wants_colour;
  return json_ ? stats_json(model, settings) : stats(model, settings);
}

}  // namespace irlens::requests
