#include "requests/inspect.h"

#include <algorithm>

#include "compat/polygraphy/report.h"

namespace irlens::requests {

Options InspectRequest::own_options() {
  return {
      Option("--show", &show_, "What to print")
          .one_of({"layers", "attrs", "weights"})
          .takes_several(),
      {"--list-unbounded-dds", &list_unbounded_dds_,
       "List the tensors that cause unbounded data-dependent shapes"},
  };
}

bool InspectRequest::shows(std::string_view aspect) const {
  return std::ranges::count(show_, aspect) != 0;
}

std::vector<std::string> InspectRequest::run(const Input& input) const {
  const Model& model = *input.model;
  std::vector<std::string> messages;
  messages.push_back(polygraphy::report(
      model, {select(model), shows("layers"), shows("attrs"), shows("weights")}));
  if (list_unbounded_dds_) messages.push_back(polygraphy::unbounded_shapes_report(model));
  return messages;
}

}  // namespace irlens::requests
