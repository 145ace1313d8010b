#pragma once

#include "irlens/check.h"
#include "requests/input.h"
#include "requests/request.h"

namespace irlens::requests {

class CheckRequest : public Request {
 public:
  using Request::Request;

  Options options() override;
  /// With `--update`, it writes the expectations first.
  CheckResult run(const Input& input) const;

  CheckOptions settings;

 private:
  bool update_ = false;
};

}  // namespace irlens::requests
