#pragma once

#include <string_view>
#include <unordered_map>

#include "formats/support/json.h"
#include "formats/support/python_trace.h"
#include "model/builder.h"

namespace irlens::torch_export {

/// `aten.add.Tensor` for a node's target, in whichever dialect.
std::string_view operator_name(const Json& node);

/// Turns a node's metadata into its scope, stack trace and origins.
class Provenance {
 public:
  explicit Provenance(Builder& builder) : builder_(builder), traces_(builder) {}

  /// Sets `scope` and `trace`.
  void locate(Node& node, const Json& json);
  /// Also sets `origins`, and keeps what is left as `metadata`.
  void attach(Node& node, const Json& json);

 private:
  ScopeId scope_of(std::string_view module_stack);

  Builder& builder_;
  PythonTraces traces_;
  std::unordered_map<std::string_view, ScopeId> scopes_;
};

}  // namespace irlens::torch_export
