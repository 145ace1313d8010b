#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "diff/symbols.h"
#include "diff/weight_comparer.h"
#include "irlens/diff.h"
#include "match/matching.h"
#include "model/snapshot_revision.h"

namespace irlens::matching {

/// What all comparisons within two models share.
struct Context {
  Context(const Matching& matched, const DiffOptions& chosen)
      : matching(matched),
        options(chosen),
        weights(chosen),
        revisions_{revision_of(matched.model(0)), revision_of(matched.model(1))} {}

  bool is_one_format() const {
    return matching.model(0).info().format == matching.model(1).info().format;
  }
  /// Whether this model is a snapshot that records less than the other does. See revisions.h.
  bool is_earlier_revision(int side) const { return revisions_[side] < revisions_[1 - side]; }
  bool mixes_revisions() const { return revisions_[0] != revisions_[1]; }
  /// The weight, input or dangling value of that name, or `none`.
  ValueId named(int side, GraphId graph, std::string_view name);
  /// The value that is written back to this weight when its graph has run, or `none`.
  ValueId next_value_of(int side, ValueId weight);
  /// Those of the entry graph that holds this graph of the first model.
  Symbols& symbols_of(GraphId graph);

  const Matching& matching;
  const DiffOptions& options;
  WeightComparer weights;

 private:
  std::array<std::int64_t, 2> revisions_;
  std::array<std::map<std::pair<GraphId, std::string_view>, ValueId>, 2> names_;
  std::array<std::map<ValueId, ValueId>, 2> next_values_;
  std::map<GraphId, Symbols> symbols_;
};

/// Whether two types contradict each other. What only one of them states does not.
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

  void add(Kind kind, std::string_view name, std::string a, std::string b);

  // In attributes.cpp.
  void compare_attributes(const Node& a, const Node& b);
  /// By name, whatever their order.
  void compare_entries(Kind kind, std::string_view prefix, Attributes a, Attributes b);
  /// Null stands for a side that lacks it.
  void compare_setting(Kind kind, std::string_view name, const AttributeValue* a,
                       const AttributeValue* b);

  // In metadata.cpp.
  /// `suffix` follows each name, such as ` of result 1`.
  void compare_metadata(Owner owner, std::string_view suffix, Attributes a, Attributes b);

  // In comparison.cpp.
  void compare_values(std::string_view name, ValueId a, ValueId b);
  void compare_tensors(std::string_view name, TensorId a, TensorId b);
  bool is_same_source(ValueId a, ValueId b) const;
  /// Whether two inputs or weights have the same place in their graphs.
  bool are_counterparts(ValueId a, ValueId b) const;
  std::string source_text(int side, ValueId value) const;

  std::vector<Difference> differences;
  bool has_retyped_operand = false;
  /// For operators that would not read equal weights alike.
  bool skips_weights = false;

 private:
  void compare_lists(Kind kind, std::string_view name, List a, List b);
  void compare_leaves(Kind kind, std::string_view name, const AttributeValue& a,
                      const AttributeValue& b);
  void compare_fact(Owner owner, std::string_view key, std::string_view suffix,
                    const AttributeValue* a, const AttributeValue* b);
  void compare_ranges(Attributes a, Attributes b);
  void compare_constants(std::string_view name, ValueId a, ValueId b);
  std::vector<ValueId> matched_sources(int side, ValueId value) const;
  bool is_same_value(ValueId a, ValueId b) const;
  bool are_other_states(ValueId a, ValueId b) const;
  bool are_names_crossed(ValueId a, ValueId b) const;

  Context& context_;
  const Matching& matching_;
  const Model& a_;
  const Model& b_;
  std::array<GraphId, 2> graphs_;
  // What the names in the setting at hand stand for.
  enum class Names : std::uint8_t { themselves, operands, weights } names_ = Names::themselves;
};

}  // namespace irlens::matching
