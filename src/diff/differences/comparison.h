#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "analysis/weights/weight_forms.h"
#include "dialects/format_traits.h"
#include "diff/differences/symbols.h"
#include "diff/differences/weight_comparer.h"
#include "diff/facts.h"
#include "match/matching.h"
#include "model/snapshot_revision.h"

// Side 0 is the first model and side 1 the second.
namespace irlens::diffing {

using matching::GraphPair;
using matching::Group;
using matching::kUnmatched;
using matching::Matching;
using matching::Side;

/// What all comparisons between two models share.
struct Context {
  Context(const Matching& matched, const DiffOptions& chosen)
      : matching(matched),
        options(chosen),
        weights(chosen, gaps),
        forms{WeightForms(matched.model(0), matched.sides[0].constants),
              WeightForms(matched.model(1), matched.sides[1].constants)},
        formats_{&traits_of(matched.model(0)), &traits_of(matched.model(1))},
        is_one_format_(have_same_format(matched.model(0), matched.model(1))),
        revisions_{revision_of(matched.model(0)), revision_of(matched.model(1))} {}

  bool is_one_format() const { return is_one_format_; }
  const FormatTraits& format(int side) const { return *formats_[side]; }
  /// Whether this model is a snapshot that records less than the other model does.
  bool is_earlier_revision(int side) const { return revisions_[side] < revisions_[1 - side]; }
  bool mixes_revisions() const { return revisions_[0] != revisions_[1]; }
  /// The weight, input or undefined value of that name, or `none`.
  ValueId named(int side, GraphId graph, std::string_view name) const {
    return forms[side].named(graph, name);
  }
  /// The value that is written back to this weight after its graph has run, or `none`.
  ValueId next_value_of(int side, ValueId weight);
  /// The symbols of the entry graph that holds this graph of the first model.
  Symbols& symbols_of(GraphId graph);
  /// Whether the strides of this node's results may reach an operator that reads strides.
  bool are_strides_observed(int side, NodeId node);

  const Matching& matching;
  const DiffOptions& options;
  Gaps gaps;
  WeightComparer weights;
  std::array<WeightForms, 2> forms;

 private:
  std::array<const FormatTraits*, 2> formats_;
  bool is_one_format_;
  std::array<std::int64_t, 2> revisions_;
  std::array<std::map<ValueId, ValueId>, 2> next_values_;
  std::map<GraphId, Symbols> symbols_;
  std::array<std::vector<bool>, 2> are_strides_observed_;  // By node; filled on first use.
};

/// Whether two types contradict each other. Something that only one of them states is no
/// contradiction, except for the rank of a port.
bool types_differ(const Context& context, const Type& a, const Type& b, bool is_port = false);

/// Gathers the differences between parts of two graphs.
class Comparison {
 public:
  using Kind = Difference::Kind;
  enum class Owner : std::uint8_t { model, graph, node, value };

  Comparison(Context& context, GraphId a, GraphId b)
      : context_(context),
        matching_(context.matching),
        a_(matching_.model(0)),
        b_(matching_.model(1)),
        graphs_{a, b} {}

  // In attributes.cpp.
  void compare_attributes(const Node& a, const Node& b);
  void compare_attribute_defaults(const Graph& a, const Graph& b);
  bool is_one_undecoded(Attributes a, Attributes b);
  /// Compares the values of an attribute or a metadata entry. Null stands for a side that lacks it.
  void compare_setting(Kind kind, const Subject& subject, const AttributeValue* a,
                       const AttributeValue* b);

  // In metadata.cpp.
  void compare_metadata(Owner owner, const Part& part, Attributes a, Attributes b);

  // In comparison.cpp.
  void add(Kind kind, Subject subject, State a, State b);
  void add_types(Kind kind, Subject subject, const Type& a, const Type& b);
  /// Compares what two operands or outputs are: constants by value, and others by their source.
  void compare_values(const Part& part, ValueId a, ValueId b);
  void compare_tensors(const Subject& subject, TensorId a, TensorId b);
  bool is_same_source(ValueId a, ValueId b) const;
  /// Whether two inputs or weights have the same place in their graphs.
  bool are_counterparts(ValueId a, ValueId b) const;
  State source_of(int side, ValueId value) const;

  std::vector<Facts> differences;
  bool has_retyped_operand = false;
  /// Set for two operators that would interpret equal weights differently.
  bool skips_weights = false;

 protected:
  Context& context_;
  const Matching& matching_;

 private:
  void compare_lists(Kind kind, const Subject& subject, List a, List b);
  void compare_leaves(Kind kind, const Subject& subject, const AttributeValue& a,
                      const AttributeValue& b);
  void compare_entry(Owner owner, const Subject& subject, const AttributeValue* a,
                     const AttributeValue* b);
  void compare_ranges(Attributes a, Attributes b);
  void compare_constants(const Part& part, ValueId a, ValueId b);
  void add_constants(const Subject& subject, TensorId a, TensorId b);
  bool have_equal_layouts(ValueId a, ValueId b) const;
  std::vector<ValueId> matched_sources(int side, ValueId value) const;
  bool is_same_value(ValueId a, ValueId b) const;
  bool are_different_buffers(ValueId a, ValueId b) const;
  bool are_names_swapped(ValueId a, ValueId b) const;

  const Model& a_;
  const Model& b_;
  std::array<GraphId, 2> graphs_;
  // What the names in the setting that is being compared refer to.
  enum class Names : std::uint8_t { themselves, operands, weights } names_ = Names::themselves;
};

}  // namespace irlens::diffing
