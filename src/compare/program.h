#pragma once

#include <array>
#include <optional>
#include <vector>

#include "dialects/sensitivity.h"
#include "dialects/value_quantization.h"
#include "match/matching.h"

namespace irlens::comparing {

/// One of the two models, with what comparing needs to know of its nodes and values.
struct Program {
  Program(const matching::Matching& matching, int side);

  bool only_moves(NodeId id) const { return sensitivities[row(id)] == Sensitivity::none; }
  bool is_named(NodeId id, std::string_view canonical) const {
    return id != NodeId::none && operators.canonical(model[id]) == canonical;
  }
  /// Visits the operands whose elements the node reads.
  template <class Visit>
  void for_each_data_input(NodeId id, Visit visit) const {
    if (operators.reads_only_shapes(model[id])) return;
    for (const Operand& operand : model[id].inputs) {
      if (operand.value != ValueId::none) visit(operand.value);
    }
    for (const ValueId value : model[id].captures) visit(value);
  }

  const Model& model;
  const Operators& operators;
  std::vector<NodeId> order;               ///< Of the main graph.
  std::vector<Sensitivity> sensitivities;  ///< By node.
  // By value.
  std::vector<std::optional<Quantization>> quantizations;
  std::vector<ValueId>
      roots;  ///< What it is a view or a conversion of, also across a delegate's border.
  std::vector<bool> is_constant;
  std::vector<bool> is_blocked;  ///< Its channels lie in blocks, which its shape does not show.
};

using Programs = std::array<Program, 2>;

}  // namespace irlens::comparing
