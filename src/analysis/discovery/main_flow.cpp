#include "analysis/discovery/main_flow.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/nesting.h"

namespace irlens::discovery {
namespace {

constexpr Index Contents::* kCounts[] = {&Contents::size,        &Contents::products,
                                         &Contents::matmuls,     &Contents::attentions,
                                         &Contents::softmaxes,   &Contents::exponentials,
                                         &Contents::activations, &Contents::normalizations,
                                         &Contents::reductions,  &Contents::roots};

// Symbols are left out, as exporters make up new ones for each layer.
std::uint64_t with_sizes(std::uint64_t hash, const Type& type) {
  for (const Dim& dim : type.dims) hash = mix(hash, static_cast<std::uint64_t>(dim.size));
  return hash;
}

}  // namespace

Contents& Contents::operator+=(const Contents& other) {
  signature += other.signature;
  operators += other.operators;
  for (const auto count : kCounts) this->*count += other.*count;
  return *this;
}

Contents Contents::operator-(const Contents& other) const {
  Contents rest = *this;
  rest.signature -= other.signature;
  rest.operators -= other.operators;
  for (const auto count : kCounts) rest.*count -= other.*count;
  return rest;
}

FlowReader::FlowReader(const Model& model)
    : model_(model),
      operators_(model),
      plumbing_(find_plumbing(model)),
      constants_(constant_sources(model)),
      of_graph_(model.graphs().size()),
      is_counted_(model.graphs().size()),
      step_of_(model.values().size(), kNone) {
  std::vector<NodeId> order = dependency_order(model);
  std::erase_if(order, [&](NodeId id) {
    const Node& node = model[id];
    return plumbing_[row(id)] != Plumbing::none || node.kind == Node::Kind::constant ||
           restates_input(model, node) ||
           (node.outputs.size() == 1 && node.outputs[0] != ValueId::none &&
            constants_[row(node.outputs[0])] != ValueId::none);
  });
  main_nodes_ = Buckets<NodeId>(model.graphs().size(), [&](auto add) {
    for (const NodeId id : order) add(row(model[id].graph), id);
  });
}

ValueId FlowReader::weight_behind(ValueId id) const {
  constexpr int kMostConversions = 4;
  for (int step = 0; step < kMostConversions && id != ValueId::none; ++step) {
    if (constants_[row(id)] != ValueId::none) return constants_[row(id)];
    const NodeId producer = model_[id].producer;
    if (producer == NodeId::none || plumbing_[row(producer)] != Plumbing::constant ||
        model_[producer].inputs.empty())
      break;
    id = model_[producer].inputs[0].value;
  }
  return ValueId::none;
}

Contents FlowReader::contents_of(const Node& node, unsigned depth) {
  using enum OperatorKind;
  const OperatorKind kind = operators_.likely_kind(node);
  const OperatorKind known = operators_.kind(node);
  const std::string_view name = operators_.canonical(node);
  const auto count = [](bool holds) { return Index{holds}; };
  Contents own{.products = count(kind == convolution || kind == matmul || kind == attention),
               .matmuls = count(known == matmul),
               .attentions = count(known == attention),
               .softmaxes = count(name == "softmax"),
               .exponentials = count(name == "exp"),
               .activations = count(known == activation && name != "softmax"),
               .normalizations = count(known == normalization && name != "softmax"),
               .reductions = count(known == reduction),
               .roots = count(name == "sqrt" || name == "rsqrt")};
  for (const Subgraph& inner : node.subgraphs) {
    const auto graph = row(inner.graph);
    if (!is_counted_[graph] && depth < kMaxNesting) {
      is_counted_[graph] = true;
      for (const NodeId id : main_nodes_[graph])
        of_graph_[graph] += contents_of(model_[id], depth + 1);
    }
    own += of_graph_[graph];
  }
  own.size = 1;
  if (!does_the_work(kind) && node.subgraphs.empty()) return own;
  own.signature = mix(own.signature, std::hash<std::string_view>()(node.op));
  own.operators = mix(own.operators, std::hash<std::string_view>()(node.op));
  for (const Operand& operand : node.inputs) {
    if (weight_behind(operand.value) != ValueId::none)
      own.signature = with_sizes(own.signature, model_[operand.value].type);
  }
  if (!node.outputs.empty() && node.outputs[0] != ValueId::none)
    own.signature = with_sizes(own.signature, model_[node.outputs[0]].type);
  return own;
}

MainFlow FlowReader::flow_of(GraphId graph) {
  MainFlow flow;
  std::vector<ValueId> known;
  const auto name_step = [&](ValueId id) {
    if (id != ValueId::none)
      step_of_[row(known.emplace_back(id))] = static_cast<Index>(flow.steps.size());
  };
  // A residual connection may start at an input. Token ids and masks are no such inputs.
  for (const Port& port : ports_of(model_, graph, true)) {
    const Type& type = model_[port.value].type;
    if (type.element == ElementType::int64 || type.element == ElementType::int32) continue;
    name_step(port.value);
    for (const NodeId user : model_.users(port.value)) {
      if (restates_input(model_, model_[user])) name_step(model_[user].outputs[0]);
    }
    flow.steps.emplace_back();
  }
  std::vector<std::pair<Index, Index>> edges;
  flow.steps.reserve(flow.steps.size() + main_nodes(graph).size());
  for (const NodeId id : main_nodes(graph)) {
    for_each_input(model_[id], [&](ValueId input) {
      if (const Index from = step_of_[row(passed_value(model_, plumbing_, input))]; from != kNone)
        edges.emplace_back(from, static_cast<Index>(flow.steps.size()));
    });
    std::ranges::for_each(model_[id].outputs, name_step);
    const auto results = model_[id].outputs;
    const ElementType element = results.size() == 1 && results[0] != ValueId::none
                                    ? model_[results[0]].type.element
                                    : ElementType::unknown;
    flow.steps.push_back({id, contents_of(model_[id], 0),
                          element == ElementType::int64 || element == ElementType::boolean});
  }
  for (const ValueId id : known) step_of_[row(id)] = kNone;
  // In a graph of unknown operators, any that may do work takes the place of a product.
  if (std::ranges::none_of(flow.steps,
                           [](const Step& step) { return step.contents.products > 0; })) {
    for (Step& step : flow.steps) step.contents.products = step.contents.signature != 0 ? 1 : 0;
  }
  flow.producers = Buckets<Index>(flow.steps.size(), [&](auto add) {
    for (const auto& [from, to] : edges) add(to, from);
  });
  flow.users = Buckets<Index>(flow.steps.size(), [&](auto add) {
    for (const auto& [from, to] : edges) add(from, to);
  });
  return flow;
}

}  // namespace irlens::discovery
