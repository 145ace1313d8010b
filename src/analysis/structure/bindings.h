#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// The values of a function's attribute parameters during one call.
class Bindings {
 public:
  /// The bindings that hold inside a subgraph of the node.
  Bindings enter(const Model& model, const Node& node, GraphId subgraph) const;

  /// Replaces a reference to a bound parameter by its value, and leaves any other value as it is.
  AttributeValue resolve(const AttributeValue& value) const;

  Attributes arguments() const { return arguments_; }

 private:
  std::vector<Attribute> arguments_;
};

/// Remembers which function bodies have been shown. Showing a body once for each distinct set of
/// arguments, and only so often, keeps recursion and deep call trees finite.
class ShownBodies {
 public:
  /// The earlier call at which the body was shown. If there is none, it remembers this call.
  std::optional<NodeId> earlier_call(const Model& model, NodeId call, GraphId function,
                                     const Bindings& inside);
  bool contains(GraphId function) const { return calls_.contains(function); }

 private:
  std::map<GraphId, std::map<std::string, NodeId>> calls_;
};

}  // namespace irlens
