#include "compat/lazy/notation.h"

#include <algorithm>
#include <unordered_map>

#include "analysis/structure/value_text.h"
#include "base/strings.h"
#include "base/unicode.h"
#include "formats/lazy/shapes.h"
#include "formats/support/scanner.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::render {
namespace {

// A node, or a value that comes from outside the graph's nodes and so becomes one.
struct Item {
  NodeId node = NodeId::none;
  ValueId value = ValueId::none;

  std::uint64_t key() const { return std::uint64_t{row(node)} << 32U | row(value); }
};

class Notation {
 public:
  Notation(const Model& model, GraphId graph, const Selection& selection)
      : model_(model), id_(graph), graph_(model[graph]), selection_(selection) {}
  std::vector<LazyNode> nodes() &&;

 private:
  Item source_of(ValueId id) const;
  void visit(Item root);
  void order_from_outputs();
  LazyNode::Use use_of(ValueId id) const;
  void describe_results(LazyNode& lazy, std::span<const ValueId> results) const;
  LazyNode describe(const Node& node) const;
  LazyNode describe(ValueId id) const;

  const Model& model_;
  GraphId id_;
  const Graph& graph_;
  const Selection& selection_;
  bool is_native_ = false;
  std::vector<Item> order_;
  // Empty while its operands are being visited.
  std::unordered_map<std::uint64_t, std::optional<std::size_t>> numbers_;
  std::unordered_map<std::uint64_t, std::size_t> roots_;
};

Item Notation::source_of(ValueId id) const {
  const NodeId producer = model_[id].producer;
  if (producer == NodeId::none || model_[producer].graph != id_) return {.value = id};
  return {producer};
}

// A post-order walk, as in PyTorch: it pushes all of a node's operands on a stack, so the last is
// numbered first.
void Notation::visit(Item root) {
  for (std::vector<Item> stack{root}; !stack.empty();) {
    const Item item = stack.back();
    const auto [entry, is_new] = numbers_.try_emplace(item.key());
    if (!is_new) {
      stack.pop_back();
      if (entry->second) continue;
      entry->second = order_.size();
      order_.push_back(item);
    } else if (item.node != NodeId::none) {
      for_each_input(model_[item.node], [&](ValueId value) {
        if (!numbers_.contains(source_of(value).key())) stack.push_back(source_of(value));
      });
    }
  }
}

void Notation::order_from_outputs() {
  for (std::size_t position = 0; const Port& port : graph_.outputs) {
    visit(source_of(port.value));
    roots_[source_of(port.value).key()] = position++;
  }
  for (const NodeId id : graph_.nodes) visit({id});
}

LazyNode::Use Notation::use_of(ValueId id) const {
  const Item source = source_of(id);
  LazyNode::Use use;
  if (is_native_) {
    std::string_view name = model_[id].name;
    consume(name, "%");
    use.number = printable(take_until(name, "."));
    use.result = parse_number<std::size_t>(name);
    return use;
  }
  use.number = concat(numbers_.at(source.key()).value_or(0));
  if (source.node == NodeId::none) return use;
  const auto results = model_[source.node].outputs;
  if (results.size() > 1) use.result = std::ranges::find(results, id) - results.begin();
  return use;
}

void Notation::describe_results(LazyNode& lazy, std::span<const ValueId> results) const {
  const auto shape = [&](ValueId id) {
    return lazy::shape_text(id == ValueId::none ? Type{} : model_[id].type);
  };
  append_joined(lazy.shapes = '[', results, ", ", [&](ValueId id) { lazy.shapes += shape(id); });
  lazy.shapes += ']';
  if (!results.empty()) lazy.first_shape = shape(results[0]);
}

LazyNode Notation::describe(const Node& node) const {
  LazyNode lazy{.op = printable(qualified_op(node))};
  std::ranges::replace_if(lazy.op, [](char c) { return c == ' ' || c == '('; }, '_');
  describe_results(lazy, node.outputs);
  for_each_input(node, [&](ValueId value) { lazy.operands.push_back(use_of(value)); });
  if (const auto* shapes = find<std::string_view>(node.metadata, keys::kLazyShape);
      shapes != nullptr && is_native_) {
    lazy.number = printable(node.name.substr(node.name.starts_with('%') ? 1 : 0));
    lazy.shapes = printable(*shapes);
    if (!shapes->starts_with('[')) lazy.first_shape = lazy.shapes;
    if (const auto* tail = find<std::string_view>(node.metadata, keys::kLazyTail))
      lazy.tail = printable(*tail);
  } else if (node.outputs.size() > 1) {
    lazy.attributes.emplace_back("num_outputs", concat(node.outputs.size()));
  }
  for (const Attribute& attribute : node.attributes) {
    std::string& text = lazy.attributes.emplace_back(printable(attribute.name), "").second;
    append_value(text, model_, attribute.value, kWholeValue);
  }
  return lazy;
}

LazyNode Notation::describe(ValueId id) const {
  LazyNode lazy{.op = "lazy_tensors::device_data",
                .attributes = {{"name", printable(model_[id].name)}}};
  describe_results(lazy, std::span(&id, 1));
  return lazy;
}

std::vector<LazyNode> Notation::nodes() && {
  is_native_ = !graph_.nodes.empty() && std::ranges::all_of(graph_.nodes, [&](NodeId id) {
    return find<std::string_view>(model_[id].metadata, keys::kLazyShape) != nullptr;
  });
  if (is_native_) {
    for (const NodeId id : graph_.nodes) order_.push_back({id});
  } else {
    order_from_outputs();
  }
  const auto is_shown = [&](NodeId id) { return selection_.shows(id); };
  std::vector<LazyNode> nodes;
  for (std::size_t number = 0; number < order_.size(); ++number) {
    const Item item = order_[number];
    const bool is_node = item.node != NodeId::none;
    if (!selection_.is_everything() &&
        !(is_node ? is_shown(item.node) : std::ranges::any_of(model_.users(item.value), is_shown)))
      continue;
    LazyNode& lazy =
        nodes.emplace_back(is_node ? describe(model_[item.node]) : describe(item.value));
    if (!is_native_) lazy.number = concat(number);
    if (const auto root = roots_.find(item.key()); root != roots_.end())
      lazy.attributes.emplace_back("ROOT", concat(root->second));
  }
  return nodes;
}

}  // namespace

std::vector<LazyNode> lazy_nodes(const Model& model, GraphId graph, const Selection& selection) {
  return Notation(model, graph, selection).nodes();
}

}  // namespace irlens::render
