#pragma once

#include <string_view>
#include <unordered_map>

#include "model/builder.h"

namespace irlens {

/// The scope for the next entry of a PyTorch module stack, which gives each module's full path.
ScopeId enter_module(Builder& builder, ScopeId outer, std::string_view path,
                     std::string_view class_name);

/// From JAX's name for an operator: `jit(loss)/jit(main)/encoder/Dense_0/dot_general[...]`, with a
/// `;` before any merged into it.
ScopeId scope_of_op_name(Builder& builder, std::string_view op_name);

/// Finds modules in node names. The TorchScript exporter writes `/layer1/layer1.0/conv1/Conv`.
/// TensorFlow's converters do much the same, and join the names of fused nodes with semicolons.
class NameScopes {
 public:
  explicit NameScopes(Builder& builder) : builder_(builder) {}

  /// The name must outlive this object. Gives `none` if it has no slash.
  ScopeId of(std::string_view name);

 private:
  Builder& builder_;
  std::unordered_map<std::string_view, ScopeId> prefixes_;
};

}  // namespace irlens
