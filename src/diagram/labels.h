#pragma once

#include <string>
#include <vector>

#include "analysis/structure/bindings.h"
#include "diagram/diagram.h"
#include "diagram/main_view.h"
#include "diagram/outline.h"
#include "diagram/placement.h"
#include "dialects/operators.h"

namespace irlens::diagram {

/// A subgraph of up to this many operators is described by their names.
constexpr std::size_t kMostNamedOperators = 3;

/// Printable, and short enough for a picture.
std::string label_text(std::string_view text);

/// `f32[1,3]`, or nothing for an unknown type.
std::string type_label(const Type& type);

/// Makes the boxes of nodes and modules, with their text.
class Labeller {
 public:
  explicit Labeller(const MainView& view);

  /// True for a weight, a constant, and the result of plumbing that the view hides.
  bool is_drawn_in_users(ValueId id) const;
  /// A convolution, a product or attention, or a node that may hold some.
  bool is_main_work(const Node& node) const;
  bool is_commutative(const Node& node) const { return operators_.commutes(node); }

  /// `around` is the scope of the frame that the box is in.
  Box operation(NodeId id, const Bindings& bindings, ScopeId around);
  /// A folded part, or the frame of an open one.
  Box part(const Outline& outline, const Part& part, ScopeId around);
  /// What to say of a subgraph that is not drawn. `boxed` are those of its nodes that would be.
  std::string closed_graph(std::span<const NodeId> boxed, std::size_t size) const;

 private:
  ValueId constant_behind(ValueId id) const { return constants_[row(id)]; }
  std::string constant_text(ValueId constant) const;
  std::string operand_text(ValueId id) const;
  std::string module_name(ScopeId scope, ScopeId around) const;
  std::string subtitle(const Node& node, ScopeId around) const;
  void add_attributes(Box& box, const Node& node, const Bindings& bindings) const;
  std::uint64_t count_parameters(std::span<const NodeId> nodes) const;

  const MainView& view_;
  const Model& model_;
  std::vector<ValueId> constants_;
  Operators operators_;
  PlacementStyle placement_;
  bool is_merged_;
};

}  // namespace irlens::diagram
