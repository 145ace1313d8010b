#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "irlens/model.h"

namespace irlens {

/// Compares the operands of nodes with their operators' schemas. It has those of ONNX's own
/// operators. It remembers its lookups, so keep one for a whole walk.
class RequiredOperands {
 public:
  explicit RequiredOperands(const Model& model);

  /// The schema's name for the first required operand that the node lacks. Empty if it lacks none,
  /// or if the schema of the operator at its opset is not known.
  std::string_view first_missing(const Node& node);

 private:
  struct Schema {
    std::string_view domain;
    GraphId outermost = GraphId::none;    // A function imports opsets of its own.
    std::vector<std::string_view> names;  // As in onnx_operands.inc.
  };

  const Model& model_;
  bool has_schemas_;
  std::unordered_map<std::string_view, Schema> by_op_;
};

}  // namespace irlens
