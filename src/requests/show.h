#pragma once

#include <string>

#include "irlens/print.h"
#include "requests/input.h"
#include "requests/selection.h"

namespace irlens::requests {

class ShowRequest : public SelectingRequest {
 public:
  using SelectingRequest::SelectingRequest;

  bool reads_weights() const override { return settings_.weights; }
  std::string run(const Input& input) const;

 private:
  Options own_options() override;

  PrintOptions settings_;
  bool nodes_ = false;
  bool json_ = false;
  std::string style_;
};

}  // namespace irlens::requests
