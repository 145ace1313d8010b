#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/support/module_scopes.h"
#include "formats/support/python_trace.h"
#include "model/builder.h"

namespace irlens::onnx {

/// Turns what exporters leave in a node into its scope, stack trace and origin.
class Provenance {
 public:
  explicit Provenance(Builder& builder)
      : builder_(builder), traces_(builder), name_scopes_(builder) {}

  /// `entries` are the node's encoded metadata_props. Those that are not understood, and a doc
  /// string that is no stack trace, become the node's metadata.
  void attach(Node& node, const std::vector<std::string_view>& entries, std::string_view doc);

 private:
  bool read_module_stack(Node& node, std::string_view paths, std::string_view classes);

  Builder& builder_;
  PythonTraces traces_;
  NameScopes name_scopes_;
  // Keyed by text in the file.
  std::unordered_map<std::string_view, ScopeId> module_stacks_;
  std::vector<Attribute> metadata_;
};

}  // namespace irlens::onnx
