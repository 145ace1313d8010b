#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/builder.h"

namespace irlens {

/// One graph while a reader fills it. The names that it is given need not be copies.
class GraphDraft {
 public:
  GraphDraft(Builder& builder, std::string_view name, Graph::Role role = Graph::Role::entry,
             NodeId parent = NodeId::none);

  GraphId id() const { return id_; }

  ValueId add_value(std::string_view name, const Type& type,
                    Value::Kind kind = Value::Kind::result);
  ValueId add_input(std::string_view name, const Type& type);
  ValueId add_weight(std::string_view name, const Type& type, TensorId tensor);
  void add_output(ValueId value);

  /// Here `node` must hold copies.
  NodeId add_node(Node node, const std::vector<Operand>& inputs,
                  const std::vector<ValueId>& outputs);
  /// Adds an implied node, and returns its one result. `op` must be static.
  ValueId imply(std::string_view op, const std::vector<Operand>& inputs, std::string_view name,
                const Type& type, Attributes attributes = {});
  /// The same bytes as `base`, with another type.
  ValueId imply_view(ValueId base, std::string_view name, const Type& type);
  /// A value that is no tensor, where the graph needs one.
  ValueId imply_literal(std::string_view name, const AttributeValue& literal);

  /// Gives the graph its ports and weights, and its implied nodes their indices.
  GraphId finish();

 private:
  Builder& builder_;
  GraphId id_;
  std::uint32_t node_count_ = 0;
  std::vector<NodeId> implied_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::vector<ValueId> weights_;
};

/// The spelling must be a copy.
template <class Sizes>
Type tensor_type(Builder& builder, ElementType element, std::string_view spelling,
                 const Sizes& sizes) {
  std::vector<Dim> dims;
  dims.reserve(sizes.size());
  for (const auto size : sizes) dims.push_back(Dim::of(static_cast<std::int64_t>(size)));
  return {Type::Kind::tensor, element, true, spelling, builder.copy(dims)};
}

/// That of a Boolean or a number, and else an unknown type.
Type literal_type(const AttributeValue& literal);

bool same_shape_and_element(const Type& a, const Type& b);

/// A list attribute, with `convert` applied to each item.
template <class Items, class Convert>
List list_of(Builder& builder, const Items& items, Convert convert) {
  std::vector<AttributeValue> values;
  values.reserve(items.size());
  for (const auto& item : items) values.emplace_back(convert(item));
  return {builder.copy(values)};
}

template <class Numbers>
List integer_list(Builder& builder, const Numbers& numbers) {
  return list_of(builder, numbers, [](auto number) { return static_cast<std::int64_t>(number); });
}

}  // namespace irlens
