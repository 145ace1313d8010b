#pragma once

#include <optional>

#include "irlens/selection.h"
#include "requests/request.h"

namespace irlens::requests {

/// The base of the requests that work on some of a model's nodes.
class SelectingRequest : public Request {
 public:
  using Request::Request;

  Options options() final;
  /// Throws Error for an unknown name, and if nothing matches.
  Selection select(const Model& model) const;

 protected:
  /// The table without the options that select nodes.
  virtual Options own_options() = 0;
  void validate_further() override;

 private:
  Query query_;
  std::optional<unsigned> radius_;
};

}  // namespace irlens::requests
