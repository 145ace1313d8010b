#include "match/lowering/flat_graph.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "base/arithmetic.h"
#include "base/progress.h"
#include "dialects/format_traits.h"
#include "dialects/subgraph_calls.h"
#include "model/dataflow.h"
#include "model/metadata_keys.h"
#include "model/nesting.h"
#include "shapes/infer_shapes.h"

namespace irlens::matching {
namespace {

namespace names = primitives;
using primitives::only_moves_data;

// Nested calls can multiply the nodes. Past this many for each node of the model, calls stay whole.
constexpr std::size_t kInstancesPerNode = 16;

// What a value is in the flat graph: a step's result, a constant, or a tuple of such.
struct Flow {
  Index step = kNoIndex;
  ValueId constant = ValueId::none;  // Also an input that is not paired.
  Index tuple = kNoIndex;
  Index input = kNoIndex;  // A paired input. Its step is made when it is first read.

  bool is_absent() const {
    return step == kNoIndex && constant == ValueId::none && tuple == kNoIndex && input == kNoIndex;
  }
};

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> all) {
  return std::ranges::find(all, name) != all.end();
}

// Dynamic sizes have other names in each format, so they all count as the same.
Hash shape_hash(const Type& type) {
  if (!type.ranked) return 0;
  Hash hash = 1;
  for (const Dim& dim : type.dims) hash = mix(hash, dim.is_static() ? dim.size : -1);
  return hash;
}

void set_size(Step& step, const Type& type) {
  if (!type.ranked) return;
  step.size = 1;
  step.is_size_exact = std::ranges::all_of(type.dims, &Dim::is_static);
  for (const Dim& dim : type.dims)
    step.size *= dim.is_static() ? static_cast<std::uint64_t>(dim.size) : 1;
}

class Flattener {
 public:
  explicit Flattener(FlatGraph& graph)
      : graph_(graph), whole_(graph.model), side_(whole_.side), model_(side_.model) {}
  void run(GraphId id, std::span<const ValueId> paired_inputs);

 private:
  Flow flow_of(ValueId id);
  Index input_step(Index input);
  void add_graph(GraphId id, NodeId owner, unsigned depth);
  bool inline_call(NodeId id, NodeId owner, unsigned depth);
  bool pass_on(const Node& node);
  void add_operator(NodeId id, NodeId owner);
  void add_input_steps(const std::vector<Flow>& operands);
  std::vector<Index> add_steps(const Decomposition& parts, const std::vector<Flow>& operands,
                               Hash settings, ValueId result);
  void describe_result(Index index, ValueId value, const std::vector<Flow>& operands,
                       Hash operand_shape);
  Index add_step(const Primitive& primitive, const std::vector<Flow>& flows, Hash identity);
  void classify(Step& step, std::size_t variables) const;
  void add_operands(Step& step, Hash& identity, const Flow& flow, bool may_be_weight);
  void add_output(const Flow& flow, const Type& type);
  void link_users();
  Hash hash_of_constant(ValueId id) const;
  bool is_chosen_scale(ValueId id) const {
    const NodeId producer = model_[id].producer;
    return producer != NodeId::none && side_[producer].kind == OperatorKind::conversion;
  }

  FlatGraph& graph_;
  FlatModel& whole_;
  const Side& side_;
  const Model& model_;
  std::unordered_map<ValueId, Flow> flows_;
  std::vector<std::vector<Flow>> tuples_;
  std::vector<ValueId> input_values_;
  std::unordered_map<Hash, Index> twins_;
  // By step: what its elements are, whatever its shape. Copies of a step in two fusions may read
  // differently shaped views.
  std::vector<Hash> contents_;
  std::size_t nodes_left_ = kInstancesPerNode * model_.nodes().size();
};

Index Flattener::input_step(Index input) {
  if (graph_.inputs[input] == kNoIndex) {
    const auto index = graph_.inputs[input] = static_cast<Index>(graph_.steps.size());
    const ValueId value = input_values_[input];
    contents_.push_back(index);
    Step& step = graph_.steps.emplace_back(
        Step{.name = "input", .level = Level::port, .twin = index, .value = value});
    set_size(step, whole_.type_of(value));
    step.shape = shape_hash(whole_.type_of(value));
  }
  return graph_.inputs[input];
}

Flow Flattener::flow_of(ValueId id) {
  if (id == ValueId::none) return {};
  const auto found = flows_.find(id);
  if (found != flows_.end()) return found->second;
  const ValueId source = side_.constants[row(id)];
  return {.constant = source != ValueId::none ? source : id};
}

bool Flattener::inline_call(NodeId id, NodeId owner, unsigned depth) {
  const Node& node = model_[id];
  if (node.subgraphs.size() != 1 || control_of(model_, node) != Control::call) return false;
  const Graph& callee = model_[node.subgraphs[0].graph];
  if (depth >= kMaxNesting || callee.nodes.size() > nodes_left_ ||
      callee.outputs.size() != node.outputs.size())
    return false;
  std::vector<ValueId> passed = passed_operands(model_, node, 0);
  if (node.subgraphs[0].name == keys::kAbsorbed && node.inputs.size() == 1)
    passed = {node.inputs[0].value};
  const bool is_delegate = node.kind == Node::Kind::delegate_call;
  if (is_delegate && (passed.size() != callee.inputs.size() || callee.nodes.empty())) return false;
  nodes_left_ -= callee.nodes.size();
  const bool is_opened = is_delegate && owner == NodeId::none;
  passed.resize(callee.inputs.size(), ValueId::none);
  for (std::size_t i = 0; i < passed.size(); ++i) {
    flows_[callee.inputs[i].value] = flow_of(passed[i]);
    if (is_opened) graph_.aliases.push_back({callee.inputs[i].value, passed[i]});
  }
  if (is_opened) graph_.opened.push_back(id);
  add_graph(node.subgraphs[0].graph, is_opened || owner != NodeId::none ? owner : id, depth + 1);
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.outputs[i] == ValueId::none) continue;
    flows_[node.outputs[i]] = flow_of(callee.outputs[i].value);
    if (is_opened) graph_.aliases.push_back({node.outputs[i], callee.outputs[i].value});
  }
  return true;
}

// For the nodes that compute nothing: constants, declarations of inputs, and tuples.
bool Flattener::pass_on(const Node& node) {
  if (node.outputs.size() != 1 || node.outputs[0] == ValueId::none) return false;
  const ValueId result = node.outputs[0];
  if (node.kind == Node::Kind::constant || side_.tensor_behind(result) != TensorId::none)
    return true;
  if (restates_input(model_, node)) {
    flows_[result] = flow_of(node.inputs[0].value);
    return true;
  }
  if (node.op == "tuple") {
    std::vector<Flow> items(node.inputs.size());
    std::ranges::transform(node.inputs, items.begin(),
                           [&](const Operand& operand) { return flow_of(operand.value); });
    tuples_.push_back(std::move(items));
    flows_[result] = {.tuple = static_cast<Index>(tuples_.size() - 1)};
    return true;
  }
  if (node.op != "get-tuple-element" || node.inputs.size() != 1) return false;
  const Flow whole = flow_of(node.inputs[0].value);
  const auto* index = find<std::int64_t>(node.attributes, "index");
  if (whole.tuple == kNoIndex || index == nullptr || *index < 0 ||
      *index >= std::ssize(tuples_[whole.tuple]))
    return false;
  flows_[result] = tuples_[whole.tuple][static_cast<std::size_t>(*index)];
  return true;
}

void Flattener::add_graph(GraphId id, NodeId owner, unsigned depth) {
  for (const NodeId node : whole_.order_of(id)) {
    checkpoint();
    if (!pass_on(model_[node]) && !inline_call(node, owner, depth))
      add_operator(node, owner == NodeId::none ? node : owner);
  }
}

// Small constants are compared by value, so that copies of one count as the same.
Hash Flattener::hash_of_constant(ValueId id) const {
  const TensorId tensor = id == ValueId::none ? TensorId::none : model_[id].tensor;
  return tensor != TensorId::none && is_setting_type(model_[tensor].type)
             ? hash_of_tensor(model_, tensor)
             : ~Hash{row(id)};
}

void Flattener::add_operands(Step& step, Hash& identity, const Flow& flow, bool may_be_weight) {
  ValueId weight = flow.constant;
  if (flow.tuple != kNoIndex) {
    // The items of inner tuples are left out, since a small file can nest any number of them.
    for (const Flow& item : tuples_[flow.tuple]) {
      if (item.tuple == kNoIndex) add_operands(step, identity, item, false);
    }
    identity = mix(identity, flow.tuple);
  } else if (flow.step != kNoIndex || flow.input != kNoIndex) {
    const Index index = flow.step != kNoIndex ? flow.step : input_step(flow.input);
    const Step& operand = graph_.steps[index];
    step.operands.push_back(index);
    identity = mix(identity, only_moves_data(step.name) ? operand.twin : contents_[index]);
    if (!operand.is_variable()) {
      weight = operand.weight;
      step.reads_scale = step.reads_scale || operand.reads_scale;
    }
  } else if (weight != ValueId::none) {
    identity = mix(identity, hash_of_constant(weight));
  }
  step.reads_scale =
      step.reads_scale || (flow.constant != ValueId::none && is_chosen_scale(flow.constant));
  if (may_be_weight && weight != ValueId::none && step.weight == ValueId::none)
    step.weight = weight;
}

void Flattener::classify(Step& step, std::size_t variables) const {
  const auto first = std::ranges::find_if(
      step.operands, [&](Index operand) { return graph_.steps[operand].is_variable(); });
  if (step.name == names::kMul && step.operands.size() == 2 && variables == 2 &&
      graph_.steps[step.operands[0]].twin == graph_.steps[step.operands[1]].twin)
    step.name = names::kPow;
  if (only_moves_data(step.name)) {
    step.level = variables > 0 ? Level::layout : Level::constant_layout;
  } else if (variables == 0) {
    step.level = Level::constant;
  } else if (step.name == names::kProduct) {
    step.level = Level::product;
  } else if (variables == 1) {
    // One clamp may be written as two, for its lower and its upper bound.
    const bool is_soft =
        is_any_of(step.name, {names::kAdd, names::kMul, names::kSelect, names::kPad}) ||
        (step.name == names::kClamp && graph_.steps[*first].name == names::kClamp);
    if (is_soft) step.level = Level::soft;
  }
}

Index Flattener::add_step(const Primitive& primitive, const std::vector<Flow>& flows,
                          Hash identity) {
  const Index instance = static_cast<Index>(graph_.instances.size()) - 1;
  const Node& node = model_[graph_.instances[instance].node];
  Step step{.name = primitive.name, .instance = instance};
  const bool is_product = step.name == names::kProduct;
  for (std::size_t i = 0; i < flows.size(); ++i)
    add_operands(step, identity, flows[i],
                 is_product ? i < 2 : i == 0 && only_moves_data(step.name));
  // The scale that a run chooses for a tensor is no more data than a stored one.
  const bool reads_no_data =
      side_.operators.reads_only_shapes(node) || step.name.starts_with("chooseqparams");
  const auto variables = static_cast<std::size_t>(std::ranges::count_if(
      step.operands, [&](Index operand) { return graph_.steps[operand].is_variable(); }));
  classify(step, reads_no_data ? 0 : variables);
  const auto index = static_cast<Index>(graph_.steps.size());
  const bool is_pure = node.subgraphs.empty() || step.name == names::kReduce;
  step.twin = is_pure && !side_.operators.is_random(node)
                  ? twins_.try_emplace(identity, index).first->second
                  : index;
  const bool keeps_elements = is_any_of(step.name, {names::kCopy, names::kReshape, names::kExpand});
  contents_.push_back(!keeps_elements ? step.twin
                      : step.operands.empty()
                          ? hash_of_constant(flows.empty() ? ValueId::none : flows[0].constant)
                          : contents_[step.operands[0]]);
  graph_.steps.push_back(std::move(step));
  return index;
}

void Flattener::add_input_steps(const std::vector<Flow>& operands) {
  // The steps of an instance must lie in a row, with no port among them.
  for (const Flow& flow : operands) {
    if (flow.input != kNoIndex) input_step(flow.input);
    for (const Flow& item :
         flow.tuple == kNoIndex ? std::span<const Flow>() : tuples_[flow.tuple]) {
      if (item.input != kNoIndex) input_step(item.input);
    }
  }
}

void Flattener::describe_result(Index index, ValueId value, const std::vector<Flow>& operands,
                                Hash operand_shape) {
  Step& step = graph_.steps[index];
  set_size(step, whole_.type_of(value));
  step.value = value;
  step.shape = shape_hash(whole_.type_of(value));
  step.operand_shape = operand_shape;
  flows_[value] = {.step = index};
  if (step.name == "gather" && step.is_variable() && operands.size() == 2 &&
      operands[1].constant != ValueId::none &&
      whole_.type_of(operands[1].constant).element_count() == 1)
    step.name = names::kSlice;
  const bool changes_nothing = step.shape == operand_shape && step.is_size_exact;
  if (changes_nothing && is_any_of(step.name, {names::kSlice, names::kConcat})) {
    step.name = names::kCopy;
    step.level = step.is_variable() ? Level::layout : Level::constant_layout;
  }
}

std::vector<Index> Flattener::add_steps(const Decomposition& parts,
                                        const std::vector<Flow>& operands, Hash settings,
                                        ValueId result) {
  std::vector<bool> is_named(operands.size());
  for (const Primitive& primitive : parts.steps) {
    for (const Primitive::Argument& argument : primitive.arguments) {
      if (!argument.is_step && argument.index < operands.size()) is_named[argument.index] = true;
    }
  }
  std::vector<Index> own;
  std::vector<Flow> results;
  for (const Primitive& primitive : parts.steps) {
    std::vector<Flow> flows;
    bool is_left_out = false;
    for (const Primitive::Argument& argument : primitive.arguments) {
      const std::vector<Flow>& from = argument.is_step ? results : operands;
      flows.push_back(argument.index < from.size() ? from[argument.index] : Flow());
      is_left_out = is_left_out || (argument.is_optional && flows.back().is_absent());
    }
    if (is_left_out) {
      results.push_back(flows[0]);
      continue;
    }
    for (std::size_t i = 0; own.empty() && i < operands.size(); ++i) {
      if (!is_named[i] && parts.forwarded != i) flows.push_back(operands[i]);
    }
    results.push_back(
        {.step = own.emplace_back(add_step(primitive, flows, mix(settings, results.size())))});
    if (primitive.has_result_size) set_size(graph_.steps[own.back()], whole_.type_of(result));
  }
  return own;
}

void Flattener::add_operator(NodeId id, NodeId owner) {
  const Node& node = model_[id];
  const Decomposition& parts = whole_.decomposer.of(node);
  const auto first_result =
      std::ranges::find_if(node.outputs, [](ValueId value) { return value != ValueId::none; });
  if (first_result == node.outputs.end()) return;
  std::vector<Flow> operands;
  operands.reserve(node.inputs.size() + node.captures.size());
  for (const Operand& operand : node.inputs) operands.push_back(flow_of(operand.value));
  for (const ValueId captured : node.captures) operands.push_back(flow_of(captured));
  const auto data = std::ranges::find_if(node.inputs, [&](const Operand& operand) {
    return operand.value != ValueId::none && side_.tensor_behind(operand.value) == TensorId::none;
  });
  const Hash operand_shape =
      data == node.inputs.end() ? 0 : shape_hash(whole_.type_of(data->value));
  graph_.instances.push_back({id, owner, 0, 0, parts.is_known});
  // Only the shape of such an operand matters.
  if (parts.steps[0].name == "full") operands.clear();
  add_input_steps(operands);
  const Hash settings =
      mix(mix(side_[id].op, hash_of_attributes(model_, node)),
          only_moves_data(parts.steps.back().name) || side_[id].element_count == 0 ||
                  traits_of(model_).operators != OperatorSet::hlo
              ? side_[id].types
              : side_[id].element_count);

  std::vector<Index> own;
  if (parts.is_per_result) {
    for (Hash place = 0; const ValueId result : node.outputs) {
      if (result != ValueId::none)
        describe_result(own.emplace_back(add_step(parts.steps[0], operands, mix(settings, place))),
                        result, operands, operand_shape);
      ++place;
    }
  } else {
    own = add_steps(parts, operands, settings, *first_result);
    const std::size_t forwarded = parts.forwarded.value_or(SIZE_MAX);
    // Further results of a quantization are its scale and zero point.
    const bool quantizes = graph_.steps[own.back()].name == names::kQuantize;
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none)
        flows_[result] = quantizes                     ? Flow{.constant = result}
                         : forwarded < operands.size() ? operands[forwarded]
                                                       : Flow{.step = own.back()};
    }
    describe_result(own.back(), *first_result, operands, operand_shape);
  }
  Instance& instance = graph_.instances.back();
  instance.first_step = own.front();
  instance.end_step = own.back() + 1;
  instance.is_compound =
      !parts.is_known || parts.steps.size() > 1 ||
      is_any_of(parts.steps[0].name, {names::kProduct, names::kReduce, "gather", "resize"});
}

void Flattener::add_output(const Flow& flow, const Type& type) {
  Step step{.name = "output", .level = Level::port, .shape = shape_hash(type)};
  set_size(step, type);
  Hash unused = 0;
  add_operands(step, unused, flow, false);
  step.twin = graph_.outputs.emplace_back(static_cast<Index>(graph_.steps.size()));
  contents_.push_back(step.twin);
  graph_.steps.push_back(std::move(step));
}

void Flattener::link_users() {
  std::vector<Step>& steps = graph_.steps;
  std::vector<bool> is_live(steps.size());
  for (auto index = static_cast<Index>(steps.size()); index-- > 0;) {
    Step& step = steps[index];
    const bool has_effects = step.instance != kNoIndex && step.level != Level::layout &&
                             side_.operators.effects(graph_.node_of(index)) == Effects::some;
    if (!is_live[index] && step.level != Level::port && !has_effects) {
      step.level = Level::dead;
      continue;
    }
    for (const Index operand : step.operands) {
      is_live[operand] = true;
      steps[operand].users.push_back(index);
    }
  }
  // The first of some twins may be dead while another is not.
  std::unordered_map<Index, Index> first_live;
  for (Index index = 0; index < steps.size(); ++index) {
    Step& step = steps[index];
    if (step.level != Level::dead && steps[step.twin].level == Level::dead)
      step.twin = first_live.try_emplace(step.twin, index).first->second;
  }
}

void Flattener::run(GraphId id, std::span<const ValueId> paired_inputs) {
  input_values_.assign(paired_inputs.begin(), paired_inputs.end());
  graph_.inputs.assign(paired_inputs.size(), kNoIndex);
  for (Index input = 0; const ValueId value : paired_inputs) flows_[value] = {.input = input++};
  add_graph(id, NodeId::none, 0);
  for (const Port& port : model_[id].outputs) {
    const Flow flow = flow_of(port.value);
    const Type& type = whole_.type_of(port.value);
    if (flow.tuple == kNoIndex || type.children.size() != tuples_[flow.tuple].size()) {
      add_output(flow, type);
      continue;
    }
    for (std::size_t i = 0; i < type.children.size(); ++i)
      add_output(tuples_[flow.tuple][i], type.children[i]);
  }
  link_users();
}

}  // namespace

FlatModel::FlatModel(const Side& matched)
    : side(matched), decomposer(side.model, side.operators), weights(side.model, side.constants) {
  const Model& model = side.model;
  inferred_ = with_missing_shapes(model);
  const std::vector<NodeId> order = dependency_order(model);
  order_ = Buckets<NodeId>(model.graphs().size(), [&](auto add) {
    for (const NodeId id : order) add(row(model[id].graph), id);
  });
}

FlatGraph::FlatGraph(FlatModel& whole, GraphId id, std::span<const ValueId> paired_inputs)
    : model(whole) {
  Flattener(*this).run(id, paired_inputs);
}

}  // namespace irlens::matching
