#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "irlens/explain.h"
#include "irlens/model.h"

namespace irlens {

/// What a model says about one subject, whichever kind that is.
struct Explanation {
  /// Values, a literal, or both where a list mixes them.
  struct Argument {
    std::string name;
    std::vector<ValueId> values;
    std::optional<AttributeValue> literal;
  };

  Explanation(const Model& model, Subject subject);

  const Node* node = nullptr;
  GraphId graph = GraphId::none;
  std::string_view kind;
  std::string_view name;
  std::string target;
  bool is_python_call = false;  ///< Otherwise its operands are arguments, its attributes keywords.
  std::vector<Argument> arguments;
  std::vector<Argument> keywords;
  std::vector<ValueId> results;
  std::vector<NodeId> users;
  bool is_output = false;  ///< Its graph returns one of its results.
  const Placement* placement = nullptr;
  std::string rejection;  ///< Why it is not delegated, if a partitioner said so.
  const Scope* scope = nullptr;
  Trace trace;
  const Frame* source = nullptr;
  std::vector<Attribute> metadata;  ///< All that the members above do not show.
  std::vector<std::string_view> warnings;
};

/// The nodes that read any of these values, each once, in file order.
std::vector<NodeId> users_of(const Model& model, std::span<const ValueId> values);

/// For something in a graph: its own placement, or that of the delegate call that it is inside.
const Placement* placement_of(const Model& model, GraphId graph, const Placement* own);

/// The node itself, the users of a value, or the producers of a graph's outputs.
std::vector<NodeId> nodes_at(const Model& model, Subject subject);

}  // namespace irlens
