#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "dialects/operator.h"
#include "irlens/model.h"

namespace irlens {

namespace dialects {
struct ShapeRow;
}

struct KnownOperator {
  std::string name;          ///< `Conv`, `com.microsoft::Attention`, `aten.sort`
  bool is_backends = false;  ///< It occurs only inside a delegate's payload.
};

/// Answers what the nodes of one model mean, from the tables of their dialects. For an operator
/// that no table knows, each answer is the conservative one. It caches its look-ups, so keep one
/// for a whole walk, and do not share it between threads.
class Operators {
 public:
  explicit Operators(const Model& model);
  Operators(Operators&& other) noexcept;
  ~Operators();

  bool is_known(const Node& node) const;

  /// `other` for an unknown operator.
  OperatorKind kind(const Node& node) const;
  /// The kind, or for an unknown operator a guess from its name. Use it for colours and for
  /// choosing which nodes to pair, never for a number or a verdict.
  OperatorKind likely_kind(const Node& node) const;

  /// A name that all dialects share, such as `conv`, `matmul`, `relu`, `clamp`, `add`, `reshape`,
  /// `batch_norm`, `quantize` and `dequantize`. Empty for an operator without one. Operators of one
  /// name do the same job, but may differ in their operands and attributes.
  std::string_view canonical(const Node& node) const;

  /// How many of its leading operands commute: 0, 2 or all.
  std::size_t commuting_operands(const Node& node) const;
  /// Whether all its operands commute.
  bool commutes(const Node& node) const;

  /// Whether the attribute has its default value, so that leaving it out would mean the same.
  bool is_default(const Node& node, const Attribute& attribute) const;
  /// Whether the attribute is known to differ from its default. If the default is unknown, both
  /// this and `is_default` are false.
  bool overrides_default(const Node& node, const Attribute& attribute) const;

  /// Whether an attribute of this name cannot change the node's results, such as a stream's number.
  bool is_bookkeeping(const Node& node, std::string_view attribute) const;

  /// The version of the node's domain that its model imports. 0 where that does not matter: in a
  /// dialect without opsets, and for a call of the model's own function.
  std::int64_t opset(const Node& node) const;
  /// Whether the node would compute the same under a later opset.
  bool keeps_meaning(const Node& node, std::int64_t later_opset) const;

  /// Side effects: printing, asserting, changing a mode or writing an operand. Those of the node's
  /// subgraphs are not included.
  Effects effects(const Node& node) const;
  /// Whether the node changes the storage of `node.inputs[operand]`.
  bool writes(const Node& node, std::size_t operand) const;
  /// Whether a result may share storage with that operand, as a view does, or an operator that
  /// works in place. Always false in dialects whose values cannot be written, such as ONNX.
  bool may_alias(const Node& node, std::size_t operand) const;
  /// Whether it uses a random number generator that other nodes share, so that their order matters.
  bool is_random(const Node& node) const;

  /// Whether its results depend only on the sizes of its operands.
  bool reads_only_shapes(const Node& node) const;

  /// The multiply-accumulates of one run of the node: those in convolutions, matrix products,
  /// recurrent layers and attention, without any bias. A node that only runs its subgraphs has 0,
  /// as has a delegate call whose payload was read; the caller adds the work of the subgraphs.
  Work work(const Node& node) const;

  /// The rule that gives the types of its results, or null.
  const dialects::ShapeRow* shape_rule(const Node& node) const;

  /// All operators of the dialects that the model's format can hold.
  std::vector<KnownOperator> vocabulary() const;

 private:
  struct Lookup;
  std::unique_ptr<Lookup> lookup_;
};

}  // namespace irlens
