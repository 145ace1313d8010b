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
  /// Those inside a node's subgraph, given these outside it.
  Bindings enter(const Model& model, const Node& node, GraphId subgraph) const;

  /// The value itself, unless it is a reference to a parameter that has one.
  AttributeValue resolve(const AttributeValue& value) const;

  Attributes arguments() const { return arguments_; }

 private:
  std::vector<Attribute> arguments_;
};

/// Remembers which function bodies have been shown. Showing a body once for each distinct set of
/// arguments, and only so often, keeps recursion and deep call trees finite.
class ShownBodies {
 public:
  /// The earlier call whose body stands for this one. If there is none, this call becomes it.
  std::optional<NodeId> earlier_call(const Model& model, NodeId call, GraphId function,
                                     const Bindings& inside);
  bool contains(GraphId function) const { return calls_.contains(function); }

 private:
  std::map<GraphId, std::map<std::string, NodeId>> calls_;
};

}  // namespace irlens
