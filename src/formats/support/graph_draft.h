#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/builder.h"

namespace irlens {

/// One graph while a reader fills it. It copies the names that it is given.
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

  /// The strings and spans in `node` must have been copied with Builder::copy.
  NodeId add_node(Node node, const std::vector<Operand>& inputs,
                  const std::vector<ValueId>& outputs);
  /// Adds an implied node, and returns its one result. `op` must be static.
  ValueId add_implied(std::string_view op, const std::vector<Operand>& inputs,
                      std::string_view name, const Type& type, Attributes attributes = {});
  /// Adds an implied node that views the bytes of `base` as another type.
  ValueId add_implied_view(ValueId base, std::string_view name, const Type& type);
  /// Adds an implied node for a literal, such as a number, where the graph needs a value.
  ValueId add_implied_literal(std::string_view name, const AttributeValue& literal);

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

/// A tensor type with static sizes. `spelling` must have been copied with Builder::copy.
template <class Sizes>
Type tensor_type(Builder& builder, ElementType element, std::string_view spelling,
                 const Sizes& sizes) {
  std::vector<Dim> dims;
  dims.reserve(sizes.size());
  for (const auto size : sizes) dims.push_back(Dim::of(static_cast<std::int64_t>(size)));
  return {Type::Kind::tensor, element, true, spelling, builder.copy(dims)};
}

/// The scalar type of a Boolean or a number. Unknown for any other literal.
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
