#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "requests/input.h"
#include "requests/selection.h"

namespace irlens::requests {

class InspectRequest : public SelectingRequest {
 public:
  using SelectingRequest::SelectingRequest;

  bool reads_weights() const override { return shows("weights"); }
  /// The messages that Polygraphy logs about the model, without the log's prefixes.
  std::vector<std::string> run(const Input& input) const;
  bool uses_inferred_types() const override { return false; }

 private:
  Options own_options() override;
  bool shows(std::string_view aspect) const;

  std::vector<std::string> show_;
  bool list_unbounded_dds_ = false;
};

}  // namespace irlens::requests
