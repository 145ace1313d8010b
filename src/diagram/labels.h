#pragma once

#include <string>
#include <vector>

#include "analysis/structure/bindings.h"
#include "diagram/diagram.h"
#include "diagram/outline.h"
#include "diagram/placement.h"
#include "dialects/operators.h"

namespace irlens::diagram {

/// Printable, and short enough for a picture.
std::string label_text(std::string_view text);

/// `f32[1,3]`, or nothing for an unknown type.
std::string type_label(const Type& type);

/// Makes the boxes of nodes and modules, with their text.
class Labeller {
 public:
  explicit Labeller(const Model& model);

  /// The weight or constant that a value is, or `none`. These are drawn inside their users.
  ValueId constant_behind(ValueId id) const { return constants_[row(id)]; }
  bool is_commutative(const Node& node) const { return operators_.commutes(node); }

  /// `around` is the scope of the frame that the box is in.
  Box operation(NodeId id, const Bindings& bindings, ScopeId around);
  /// A folded part, or the frame of an open one.
  Box part(const Outline& outline, const Part& part, ScopeId around);
  Row constant_row(std::string key, ValueId constant) const;

 private:
  std::string module_name(ScopeId scope, ScopeId around) const;
  std::string subtitle(const Node& node, ScopeId around) const;
  void add_attributes(Box& box, const Node& node, const Bindings& bindings) const;
  std::uint64_t count_parameters(std::span<const NodeId> nodes) const;

  const Model& model_;
  std::vector<ValueId> constants_;
  Operators operators_;
  PlacementStyle placement_;
  bool is_merged_;
};

}  // namespace irlens::diagram
