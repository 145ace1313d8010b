#include "formats/support/graph_draft.h"

#include <algorithm>

namespace irlens {

GraphDraft::GraphDraft(Builder& builder, std::string_view name, Graph::Role role, NodeId parent)
    : builder_(builder),
      id_(builder.add(Graph{.name = builder.copy(name), .role = role, .parent = parent})) {}

ValueId GraphDraft::add_value(std::string_view name, const Type& type, Value::Kind kind) {
  return builder_.add(Value{.name = builder_.copy(name), .type = type, .kind = kind, .graph = id_});
}

ValueId GraphDraft::add_input(std::string_view name, const Type& type) {
  const ValueId value = add_value(name, type, Value::Kind::input);
  inputs_.push_back({value, type});
  return value;
}

ValueId GraphDraft::add_weight(std::string_view name, const Type& type, TensorId tensor) {
  const ValueId value = add_value(name, type, Value::Kind::weight);
  builder_[value].tensor = tensor;
  return weights_.emplace_back(value);
}

void GraphDraft::add_output(ValueId value) { outputs_.push_back({value, builder_[value].type}); }

NodeId GraphDraft::add_node(Node node, const std::vector<Operand>& inputs,
                            const std::vector<ValueId>& outputs) {
  node.graph = id_;
  if (!node.is_implied) node.index = node_count_++;
  node.inputs = builder_.copy(inputs);
  node.outputs = builder_.copy(outputs);
  const NodeId id = builder_.add(node);
  if (node.is_implied) implied_.push_back(id);
  return id;
}

ValueId GraphDraft::add_implied(std::string_view op, const std::vector<Operand>& inputs,
                                std::string_view name, const Type& type, Attributes attributes) {
  const ValueId value = add_value(name, type);
  add_node({.op = op, .attributes = attributes, .is_implied = true}, inputs, {value});
  return value;
}

ValueId GraphDraft::add_implied_view(ValueId base, std::string_view name, const Type& type) {
  const ValueId value = add_value(name, type);
  add_node({.op = "view", .kind = Node::Kind::alias, .is_implied = true}, {{base}}, {value});
  return value;
}

ValueId GraphDraft::add_implied_literal(std::string_view name, const AttributeValue& literal) {
  return add_implied("constant", {}, name, literal_type(literal),
                     builder_.copy_one(Attribute{"value", literal}));
}

GraphId GraphDraft::finish() {
  for (const NodeId id : implied_) builder_[id].index = node_count_++;
  builder_[id_].inputs = builder_.copy(inputs_);
  builder_[id_].outputs = builder_.copy(outputs_);
  builder_[id_].weights = builder_.copy(weights_);
  return id_;
}

Type literal_type(const AttributeValue& literal) {
  if (literal.as<bool>() != nullptr) return {Type::Kind::tensor, ElementType::boolean, true};
  if (literal.as<std::int64_t>() != nullptr) return {Type::Kind::tensor, ElementType::int64, true};
  if (literal.as<double>() != nullptr) return {Type::Kind::tensor, ElementType::float64, true};
  return {};
}

bool same_shape_and_element(const Type& a, const Type& b) {
  return a.element == b.element && a.ranked == b.ranked &&
         std::ranges::equal(a.dims, b.dims, [](const Dim& x, const Dim& y) {
           return x.kind == y.kind && x.size == y.size && x.symbol == y.symbol;
         });
}

}  // namespace irlens
