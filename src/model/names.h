#pragma once

#include <string>

#include "irlens/model.h"

namespace irlens {

/// How a query names exactly this node: `#12`, `#3/then_branch/0`, or `#my_function/0`.
std::string node_address(const Model& model, NodeId id);

/// For messages: `#12 Conv "conv1"`.
std::string describe(const Model& model, NodeId id);

/// `result`, `input`, `weight` or `undefined`.
std::string_view to_string(Value::Kind kind);

/// `Conv`, or `com.microsoft::FusedConv`.
std::string qualified_op(const Node& node);

/// Its operator, in brackets if the node is only implied: `(view)`.
std::string shown_op(const Node& node);

/// Without namespace and overload: `add` for `aten::add.out` and for `aten.add.Tensor`.
std::string_view bare_op(std::string_view op);

/// A scope's name, with its parent's in front where it is a bare index: `layer1.0`.
std::string_view scope_label(const Model& model, ScopeId id);

/// `layer1.0` within `layer1` is `0`; `conv` within it stays `conv`.
std::string_view relative_scope_name(std::string_view outer, std::string_view inner);

}  // namespace irlens
