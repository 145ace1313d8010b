#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "irlens/compare.h"
#include "requests/input.h"
#include "requests/load.h"
#include "requests/request.h"

namespace irlens::requests {

/// A comparison, together with the models that it refers to.
struct ComparedRuns {
  Input a;
  Input b;
  RunComparison comparison;

  /// The second model with the errors as series.
  Input with_errors() const;
  void refuse_to_overwrite(const std::filesystem::path& output) const;
};

/// Like DiffRequest, it is filled in at once by the command, and step by step by Python.
class CompareRequest : public Request {
 public:
  explicit CompareRequest(const Caller& caller) : Request(caller), loading_(caller) {}

  Options options() override;

  std::array<LoadRequest, 2> loads() const;
  void require_valid_sizes(Input a, Input b) const { loading_.bind_sizes(a, b); }
  ComparedRuns compare(Input a, Input b) const;
  /// Writes what `output` and `reproduce` ask for.
  Extracted write(const ComparedRuns& compared) const;

  std::vector<std::filesystem::path> values;
  bool has_same_inputs = false;
  bool nodes = false;
  bool json = false;

 private:
  void validate_further() override;

  LoadRequest loading_;
  std::filesystem::path second_;
  std::vector<std::filesystem::path> debug_buffers_;
  std::optional<std::string> rtol_;
  std::optional<std::string> atol_;
  std::string precision_;
  std::optional<std::filesystem::path> output_;
  std::optional<std::filesystem::path> reproduce_;
  CompareOptions settings_;
};

}  // namespace irlens::requests
