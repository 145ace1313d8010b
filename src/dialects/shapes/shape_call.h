#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/shapes/inferred.h"
#include "irlens/model.h"

namespace irlens::dialects {

class DataSymbols;

using Integers = std::vector<std::int64_t>;

/// A rank past this is taken for unknown, so that a small file cannot ask for huge shapes.
constexpr std::int64_t kMaxRank = 64;

/// Thrown by a rule if the node cannot run on its operands.
struct ShapeConflict {
  std::string message;
};

/// One node, as a shape rule sees it. Before the rule runs, the first result already is a tensor of
/// the element type that the rule's row gives. What a rule does not set stays unknown.
class ShapeCall {
 public:
  /// `operands` has null for one that is left out. `arguments` are the attributes of the call of
  /// the function that the node is in.
  ShapeCall(const Model& described, NodeId id, std::int64_t version, Attributes arguments,
            std::span<Inferred* const> operands, std::span<Inferred> results, DataSymbols& symbols);

  std::size_t input_count() const { return operands_.size(); }
  bool has_input(std::size_t i) const { return i < operands_.size() && operands_[i] != nullptr; }
  /// Unknown for an operand that is left out.
  const Inferred& input(std::size_t i = 0) const;
  /// Null if they are not known. Single elements may be unknown too.
  const Elements* elements(std::size_t i);
  /// The elements of an integer operand. If only their number is known, each is unknown.
  std::optional<Sizes> sizes(std::size_t i);
  /// The only element of an operand.
  Element scalar(std::size_t i);

  /// Null if there is none.
  const AttributeValue* attribute(std::string_view name) const;
  std::int64_t integer(std::string_view name, std::int64_t if_absent) const;
  /// Unknown if there is no such attribute.
  Size size(std::string_view name) const;
  std::string_view text(std::string_view name) const;
  /// Empty if there is no such attribute.
  Integers integers(std::string_view name) const;
  /// A list that is an attribute in early opsets and an operand in later ones. It has no items if
  /// the node has neither, and is missing if the operand's length is unknown.
  std::optional<Sizes> sizes(std::string_view name, std::size_t operand);
  /// The same, but also missing unless every item is a number.
  std::optional<Integers> integers(std::string_view name, std::size_t operand);
  /// A negative axis counts from the end. One that is out of range is a conflict.
  std::size_t axis(std::int64_t given, std::int64_t rank) const;

  std::size_t output_count() const { return results_.size(); }
  /// Setting a result that the node does not have does nothing.
  Inferred& output(std::size_t i = 0);
  void set_dims(Sizes dims);
  void set(std::size_t i, ElementType element, Sizes dims);
  /// Gives the first result the shape of `like`, if that is known.
  void set_dims_like(const Inferred& like);
  /// Gives the first result these dims, and the elements of the first operand.
  void reshape_to(Sizes dims);

  /// A new symbol, for a size that only a run can tell.
  Size data_size();
  /// NumPy's broadcasting. Unranked if either operand is.
  Inferred broadcast(const Inferred& a, const Inferred& b);
  Sizes broadcast(const Sizes& a, const Sizes& b);
  /// Returns the better known of two sizes that must be equal. `what` names them for a conflict.
  Size agree(const Size& a, const Size& b, std::string_view what) const;
  /// Notes that the node runs only if `a == b`, where that ties a symbol to a number.
  void require_equal(const Size& a, const Size& b);
  /// For an operand that must have this size: a conflict if it cannot, or else a requirement.
  void require_same(const Size& a, const Size& b, std::string_view what);
  /// Records that the node runs only if `size >= low`.
  void assume_at_least(const Size& size, std::int64_t low);
  [[noreturn]] static void conflict(std::string message);

  /// Whether the rule asked for elements that depend on data.
  bool has_read_data() const { return has_read_data_; }
  /// What `require_equal` noted, such as `batch is 1`.
  const std::string& requirement() const { return requirement_; }

  const Model& model;
  const Node& node;
  const std::int64_t opset;

 private:
  Size broadcast(const Size& a, const Size& b);

  NodeId id_;
  Attributes arguments_;
  std::span<Inferred* const> operands_;
  std::span<Inferred> results_;
  DataSymbols& symbols_;
  Inferred unused_result_;
  bool has_read_data_ = false;
  std::string requirement_;
};

/// Where the element type of a node's first result comes from. The first that is there counts.
struct ElementRule {
  static constexpr std::size_t kNoOperand = SIZE_MAX;

  std::string_view attribute;
  std::size_t operand = 0;
  ElementType otherwise = ElementType::unknown;

  ElementType apply(const ShapeCall& call) const;
};

constexpr ElementRule like_operand(std::size_t operand) { return {.operand = operand}; }
constexpr ElementRule always(ElementType element) { return {{}, ElementRule::kNoOperand, element}; }

/// Operators that share a shape rule.
struct ShapeRow {
  std::string_view names;  ///< With spaces between.
  void (*infer)(ShapeCall&) = nullptr;
  ElementRule element;  ///< By default, that of the first operand.
};

using ShapeTable = std::span<const ShapeRow>;

const ShapeRow* find_shape_row(std::initializer_list<ShapeTable> tables, std::string_view name);

/// For Dialect::find_shape_rule.
template <const ShapeTable&... tables>
const ShapeRow* shape_rules(std::string_view name) {
  return find_shape_row({tables...}, name);
}

/// Empty unless all are numbers.
std::optional<Integers> numbers_of(const Sizes& sizes);

}  // namespace irlens::dialects
