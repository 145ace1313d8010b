#pragma once

#include <string_view>

#include "formats/support/json.h"
#include "formats/support/python_trace.h"

namespace irlens::tosa {

/// Reads the free text that says where an operator came from.
class Locations {
 public:
  explicit Locations(Builder& builder) : builder_(builder), traces_(builder) {}

  /// Takes the JSON that ExecuTorch writes, or MLIR's `loc("file":line:column)`. Other text is
  /// kept as it is. Gives a short form to show as an attribute, or nothing.
  std::string_view attach(Node& node, std::string_view text);

 private:
  void read_debug_info(Node& node, const Json& info);

  Builder& builder_;
  PythonTraces traces_;
};

}  // namespace irlens::tosa
