#pragma once

#include <filesystem>

#include "irlens/extract.h"
#include "requests/input.h"
#include "requests/selection.h"

namespace irlens::requests {

class ExtractRequest : public SelectingRequest {
 public:
  using SelectingRequest::SelectingRequest;

  bool reads_weights() const override { return settings_.weights; }
  Extracted run(const Input& input) const;

 private:
  Options own_options() override;

  std::filesystem::path output_;
  ExtractOptions settings_;
};

}  // namespace irlens::requests
