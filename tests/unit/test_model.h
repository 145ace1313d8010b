#pragma once

#include <deque>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/strings.h"
#include "formats/support/graph_draft.h"
#include "model/element_type.h"

// Builds small models for tests. Values go by their names, and types are written as irlens prints
// them:
//
//   TestModel m("onnx");
//   m.input("x", "float32[N,2]");
//   m.weight<float>("w", "float32[2,2]", {1, 2, 3, 4});
//   const NodeId fc = m.node("Gemm", {"x", "w"}, {"y"}).name("fc").attribute("transB", 1);
//   m.output("y");
//   const Model model = m.finish();
namespace irlens {

/// Takes `float32[N,?,3]`, `int64[]` for a scalar, `float32` for any rank, or nothing.
inline Type test_type(Builder& builder, std::string_view text) {
  if (text.empty()) return {};
  const bool is_ranked = text.ends_with(']');
  if (is_ranked) text.remove_suffix(1);
  const ElementType element =
      element_type_named(take_until(text, "[")).value_or(ElementType::unknown);
  std::vector<Dim> dims;
  while (!text.empty()) {
    const std::string_view dim = take_until(text, ",");
    const auto size = parse_number<std::int64_t>(dim);
    dims.push_back(size ? Dim::of(*size) : dim == "?" ? Dim() : Dim::named(builder.copy(dim)));
  }
  return {Type::Kind::tensor, element, is_ranked, {}, builder.copy(dims)};
}

/// Sets the optional parts of a node. Strings inside attribute values and frames must be literals.
class TestNode {
 public:
  TestNode(Builder& builder, NodeId id) : builder_(builder), id_(id) {}
  operator NodeId() const { return id_; }  // NOLINT(google-explicit-constructor)

  TestNode name(std::string_view text) { return set(&Node::name, builder_.copy(text)); }
  TestNode domain(std::string_view text) { return set(&Node::domain, builder_.copy(text)); }
  TestNode kind(Node::Kind value) { return set(&Node::kind, value); }
  TestNode backend(std::string_view text) {
    return set(&Node::placement, builder_.copy_one(Placement{builder_.copy(text)}).data());
  }
  TestNode trace(const std::vector<Frame>& frames) {
    return set(&Node::trace, builder_.add(builder_.copy(frames)));
  }
  /// A module's path, such as `layer1.conv`.
  TestNode scope(std::string_view path) {
    ScopeId id = ScopeId::root;
    while (!path.empty()) id = builder_.scope(id, take_until(path, "."));
    return set(&Node::scope, id);
  }
  /// The type of its first result.
  TestNode type(std::string_view text) {
    builder_[builder_[id_].outputs[0]].type = test_type(builder_, text);
    return *this;
  }
  TestNode attribute(std::string_view key, const AttributeValue& value) {
    builder_.extend(builder_[id_].attributes, builder_.copy(key), value);
    return *this;
  }
  TestNode metadata(std::string_view key, const AttributeValue& value) {
    builder_.extend(builder_[id_].metadata, builder_.copy(key), value);
    return *this;
  }

 private:
  template <class Field>
  TestNode set(Field Node::* field, Field value) {
    builder_[id_].*field = value;
    return *this;
  }

  Builder& builder_;
  NodeId id_;
};

class TestGraph {
 public:
  using Names = std::vector<std::string>;

  TestGraph(Builder& builder, std::string_view name, Graph::Role role, NodeId parent = NodeId::none,
            const TestGraph* outer = nullptr)
      : builder_(builder), draft_(builder, name, role, parent), outer_(outer) {}

  GraphId id() const { return draft_.id(); }

  ValueId input(const std::string& name, std::string_view type = {}) {
    return values_[name] = draft_.add_input(name, test_type(builder_, type));
  }
  /// Without elements, the weight has only its type.
  template <class Element = float>
  TensorId weight(const std::string& name, std::string_view type,
                  const std::vector<Element>& elements = {}) {
    const std::string_view bytes(reinterpret_cast<const char*>(elements.data()),
                                 elements.size() * sizeof(Element));
    const Type parsed = test_type(builder_, type);
    const TensorId tensor =
        builder_.add(Tensor{parsed}, elements.empty() ? TensorData::absent("it has no data")
                                                      : TensorData{builder_.copy(bytes)});
    values_[name] = draft_.add_weight(name, parsed, tensor);
    return tensor;
  }
  /// An empty name stands for an optional operand that is left out.
  TestNode node(std::string_view op, const Names& inputs, const Names& outputs) {
    std::vector<Operand> operands;
    for (const std::string& name : inputs)
      operands.push_back({name.empty() ? ValueId::none : value(name)});
    std::vector<ValueId> results;
    for (const std::string& name : outputs)
      results.push_back(values_[name] = draft_.add_value(name, {}));
    return {builder_, draft_.add_node({.op = builder_.copy(op)}, operands, results)};
  }
  void output(const std::string& name) { draft_.add_output(value(name)); }

  /// The value of that name in this graph, or in one around it.
  ValueId value(const std::string& name) const {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    if (outer_ == nullptr) throw std::invalid_argument("the test has no value " + name);
    return outer_->value(name);
  }

 private:
  friend class TestModel;

  Builder& builder_;
  GraphDraft draft_;
  const TestGraph* outer_;
  std::map<std::string, ValueId> values_;
};

/// Holds the builder, which must be made before the main graph.
struct TestBuilder {
  Builder builder;
};

/// A model and its main graph. `builder` is there for what this file leaves out.
class TestModel : public TestBuilder, public TestGraph {
 public:
  explicit TestModel(std::string_view format = "onnx")
      : TestGraph(builder, "main", Graph::Role::entry) {
    builder.info().format = builder.copy(format);
  }

  /// A branch, a body or a payload of a node. It can read the values of the graphs around it.
  TestGraph& subgraph(NodeId parent, std::string_view name, Graph::Role role) {
    const GraphId around = builder[parent].graph;
    const TestGraph* outer = around == id() ? this : &graphs_[row(around) - 1];
    TestGraph& graph = graphs_.emplace_back(builder, name, role, parent, outer);
    builder.attach(builder.copy(name), graph.id());
    return graph;
  }
  /// Another entry graph, or a function, which `call` gives to a node.
  TestGraph& graph(std::string_view name, Graph::Role role) {
    return graphs_.emplace_back(builder, name, role);
  }
  void call(NodeId caller, const TestGraph& function) {
    builder.attach(caller, "body", function.id());
  }

  Model finish() {
    draft_.finish();
    for (TestGraph& graph : graphs_) graph.draft_.finish();
    return std::move(builder).finish();
  }

 private:
  std::deque<TestGraph> graphs_;
};

}  // namespace irlens
