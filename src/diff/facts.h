#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analysis/weights/deviation.h"
#include "dialects/fusions.h"
#include "irlens/diff.h"

// What differences/ finds and wording/ puts into words. Nothing here is text made by irlens, except
// the reasons that readers give. Views and ids refer to the two models.
namespace irlens::diffing {

/// The part of a node or graph that a difference is about.
struct Part {
  enum class Kind : std::uint8_t {
    whole,  ///< The node or graph itself, or a node's only result.
    operand,
    result,
    input,
    default_input,  ///< An input that has a default value.
    output,
  };

  Kind kind = Kind::whole;
  std::string_view name;             ///< An operand's role, or the name of a weight or port.
  std::optional<std::size_t> index;  ///< Of a result, or of an operand that has no role.

  static Part operand(std::string_view role, std::optional<std::size_t> index = {}) {
    return {Kind::operand, role, role.empty() ? index : std::nullopt};
  }
  bool operator==(const Part&) const = default;
};

/// Which property of that part differs.
enum class Property : std::uint8_t {
  content,  ///< What an operand or a port is.
  attribute,
  metadata,
  attribute_default,  ///< Of a function.
  symbol_range,
  callee,
  op,
  opset,
  module,
  subgraph_count,
  result_count,
  delegate_calls,
  type,
  placement,
  order,
  activation,
};

/// What a difference is about, such as item 2 of the attribute `pads`.
struct Subject {
  /// A key of a map or an index of a list.
  using Step = std::variant<std::string_view, std::size_t>;

  Property property = Property::content;
  std::string_view name;  ///< Of an attribute, a metadata entry, a symbol, or a callee's role.
  Part part;
  std::vector<Step> path;  ///< Leads into the value of the attribute or entry.

  static Subject of(const Part& part) { return {Property::content, {}, part}; }
  static Subject attribute(std::string_view name) { return {Property::attribute, name}; }
  Subject at(Step step) const {
    Subject inner = *this;
    inner.path.push_back(step);
    return inner;
  }
  bool operator==(const Subject&) const = default;
};

// What one model has for the subject.

struct Absent {};
/// A value that a shared page must not quote.
struct Withheld {};
/// A tensor that differs in its type, or is small enough to be shown in full.
struct Constant {
  TensorId tensor = TensorId::none;
  Type type;
};
/// A tensor whose elements differ as `Facts::deviation` says.
struct Elements {
  bool are_opaque_bytes = false;
};
/// Where an operand comes from.
struct Source {
  ValueId value = ValueId::none;
  TensorId tensor = TensorId::none;  ///< If it is a constant.
  bool is_computed = false;          ///< A node gives it, and it is no constant.
};
/// Of a weight, a module or a graph.
struct Name {
  std::string_view name;
  bool is_namesake = false;  ///< The first model has a different thing of the same name.
};
struct OtherWeight {};
/// A port's type, whose symbolic sizes are tied to other sizes than in the first model.
struct RetiedType {
  Type type;
};
struct OperatorOf {
  NodeId node = NodeId::none;
};
struct Backend {
  std::string_view name;  ///< Empty for a node that is only tagged for delegation.
  bool operator==(const Backend&) const = default;
};
struct Opset {
  std::int64_t version = 0;
};
struct Count {
  std::size_t count = 0;
};
/// Among the inputs or outputs.
struct Position {
  std::size_t index = 0;
};
/// How a node is ordered against another.
struct Order {
  enum class Relation : std::uint8_t { after, before, dependent, independent };

  Relation relation = Relation::after;
  NodeId other = NodeId::none;
};
/// A fused operator's parameter, or what it should be according to the nodes that it replaced.
struct Numbers {
  std::vector<double> numbers;
  bool is_list = false;
};
struct AppliedActivation {
  Activation activation;
  NodeId before = NodeId::none;  ///< A sum that comes after it, which a fused operator does first.
};
struct Gelu {
  bool uses_tanh = false;
};
/// A bias that a separate node adds.
struct AddedBias {};

using State = std::variant<Absent, Withheld, AttributeValue, Type, Constant, Elements, Source, Name,
                           OtherWeight, RetiedType, OperatorOf, Backend, Opset, Count, Position,
                           Order, Numbers, AppliedActivation, Gelu, AddedBias>;

}  // namespace irlens::diffing

namespace irlens {

struct Difference::Facts {
  Kind kind = Kind::attribute;
  diffing::Subject subject;
  std::array<diffing::State, 2> states;  ///< In the first model and in the second.
  /// For two tensors whose elements were compared and differ.
  std::optional<Deviation> deviation;
  /// Two types or constants are equal but for their element types.
  bool only_element_type = false;

  /// Null if that side's state is of another kind.
  template <class T>
  const T* state(int side) const {
    return std::get_if<T>(&states[side]);
  }
  bool is_absent(int side) const { return state<diffing::Absent>(side) != nullptr; }
  /// Between two elements in the same place. Opaque bytes are not numbers, so they have none.
  std::optional<double> largest_error() const {
    const auto* elements = state<diffing::Elements>(0);
    const bool is_opaque = elements != nullptr && elements->are_opaque_bytes;
    return deviation && !is_opaque ? std::optional(deviation->largest) : std::nullopt;
  }
};

}  // namespace irlens

namespace irlens::diffing {

using Facts = Difference::Facts;

/// A Difference whose text is still empty; `put_into_words` fills that in.
Difference as_difference(Facts facts);
std::vector<Difference> as_differences(std::vector<Facts> all);

/// Those of the difference, or blank ones if a caller made it.
const Facts& facts_of(const Difference& difference);

bool is_quantization(const Subject& subject);

/// The kinds of change that a summary tells in one line for many nodes.
enum class Category : std::uint8_t {
  exact,  ///< Shares a line only with differences between the same two values.
  tactic,
  rewired,
  numbers,  ///< Each node has its own: quantization parameters, or the elements of a tensor.
  became_constant,
  became_computed,
  element_type,
};

Category category_of(const Facts& facts);

/// No rounding gives a weight such a relative error.
constexpr double kFarOff = 0.5;

/// Two weights that differ. A tensor in an attribute has a subject and no names.
struct WeightFacts {
  std::array<Reading, 2> readings;
  std::array<std::string_view, 2> names;
  Deviation deviation;
  std::optional<Subject> subject;
};

/// What could not be compared, or was left out on purpose.
struct Gaps {
  struct Tensors {
    std::size_t count = 0;
    std::string reason;       ///< The reader's, for the first of them.
    std::optional<int> side;  ///< The model that the reason is about, if it is about one.

    void add(std::string_view why, std::optional<int> where = {}) {
      if (count++ == 0) *this = {1, std::string(why), where};
    }
  };
  /// A node of the first model that changed places with an operator whose effects are unknown.
  struct Reordering {
    NodeId node = NodeId::none;
    Order before;
  };

  Tensors skipped_tensors;              ///< Ignored by an option, or absent from this kind of file.
  Tensors unreadable_tensors;           ///< These block the verdict "the same".
  std::size_t left_out_values = 0;      ///< Attributes and metadata that a redacted file lacks.
  std::size_t hidden_module_calls = 0;  ///< A printout has no settings or weights of modules.
  bool has_unrecorded_facts = false;    ///< One model is a snapshot of an earlier revision.
  std::vector<Reordering> reorderings;
  std::array<std::string_view, 2> unread_parts;  ///< A reader's message, for each model.
};

/// All that a comparison of two models finds.
struct Findings {
  std::vector<GraphDiff> graphs;
  std::vector<WeightFacts> weights;
  Gaps gaps;
};

}  // namespace irlens::diffing
