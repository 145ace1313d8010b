#pragma once

#include <optional>
#include <string>

#include "irlens/explain.h"
#include "requests/input.h"
#include "requests/request.h"

namespace irlens::requests {

class ExplainRequest : public Request {
 public:
  using Request::Request;

  Options options() override;
  std::string run(const Input& input) const;

  /// In place of a node's name, for Python, whose callers hold the nodes themselves.
  std::optional<Subject> subject;

 private:
  void validate_further() override;

  std::optional<std::string> node_;
  std::optional<std::string> line_;
  ExplainOptions settings_;
};

}  // namespace irlens::requests
