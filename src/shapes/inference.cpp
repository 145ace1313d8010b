#include "shapes/inference.h"

#include <algorithm>

#include "base/progress.h"
#include "base/strings.h"
#include "dialects/dialects.h"
#include "model/dataflow.h"
#include "model/nesting.h"

namespace irlens::shapes {
namespace {

// Nested calls and loops can multiply the number of visits, so it is bounded by the model's size.
constexpr std::size_t kVisitsPerNode = 16;
constexpr std::size_t kExtraVisits = 500'000;

bool is_in_dependency_order(const Model& model) {
  bool is_sorted = true;
  for (const NodeId id : node_ids(model))
    for_each_producer(model, id,
                      [&](NodeId producer) { is_sorted = is_sorted && row(producer) < row(id); });
  return is_sorted;
}

bool varies_with_data(const Inferred& value) {
  return value.depends_on_data || std::ranges::any_of(value.dims, &Size::depends_on_data);
}

bool has_known_elements(const Inferred& value) {
  const auto is_known = [](const dialects::Element& element) {
    return element.real || element.numerator.is_known();
  };
  return value.stored != TensorId::none ||
         (value.elements && std::ranges::all_of(*value.elements, is_known));
}

// A list of unknown elements says nothing, and would keep them from getting symbols.
void drop_unknown_elements(Inferred& value) {
  if (value.progression &&
      !(value.progression->start.is_known() && value.progression->step.is_known()))
    value.progression.reset();
  if (value.elements && !value.elements->empty() &&
      std::ranges::count(*value.elements, dialects::Element()) == std::ssize(*value.elements))
    value.elements.reset();
}

}  // namespace

Inference::Inference(const Model& model, StatedTypes& stated, dialects::DataSymbols& symbols)
    : model_(model),
      stated_(stated),
      symbols_(symbols),
      operators_(model),
      values_(model.values().size()),
      states_(model.values().size()),
      is_running_(model.graphs().size()),
      visits_left_(kVisitsPerNode * model.nodes().size() + kExtraVisits),
      default_opset_(dialects::onnx_opset(model, "")) {
  if (is_in_dependency_order(model)) return;
  sorted_nodes_.resize(model.graphs().size());
  for (const NodeId id : dependency_order(model)) sorted_nodes_[row(model[id].graph)].push_back(id);
}

void Inference::run(GraphId entry, std::vector<Inferred> inputs) {
  infer_graph(entry,
              {std::make_move_iterator(inputs.begin()), std::make_move_iterator(inputs.end())});
}

const Inferred* Inference::result(ValueId id) const {
  if (states_[row(id)] < State::set) return nullptr;
  // The values of a body may then hold what was true of only some calls or iterations.
  if (has_given_up_ && model_[model_[id].graph].role != Graph::Role::entry) return nullptr;
  const auto merged = in_all_calls_.find(id);
  return merged != in_all_calls_.end() ? &merged->second : &values_[row(id)];
}

std::span<const NodeId> Inference::order_of(GraphId id) const {
  return sorted_nodes_.empty() ? model_[id].nodes : sorted_nodes_[row(id)];
}

std::int64_t Inference::opset_of(const Node& node) {
  const Map* own = frame_.function == GraphId::none
                       ? nullptr
                       : find<Map>(model_[frame_.function].metadata, "opsets");
  if (const auto* version =
          own != nullptr ? find<std::int64_t>(own->entries, node.domain) : nullptr)
    return *version;
  return node.domain.empty() ? default_opset_ : operators_.opset(node);
}

std::vector<Inferred> Inference::infer_graph(GraphId id,
                                             std::vector<std::optional<Inferred>> inputs) {
  const Graph& graph = model_[id];
  const bool is_entry = graph.role == Graph::Role::entry;
  const std::size_t visits = is_entry ? 0
                                      : graph.nodes.size() + graph.weights.size() +
                                            graph.inputs.size() + graph.outputs.size() + 1;
  if (is_running_[row(id)] || frame_.depth >= kMaxNesting || visits > visits_left_) {
    has_given_up_ = true;
    return std::vector<Inferred>(graph.outputs.size());
  }
  visits_left_ -= visits;
  is_running_[row(id)] = true;
  ++frame_.depth;

  for (const ValueId weight : graph.weights)
    define(weight, Inferred::of_tensor(model_, model_[weight].tensor));
  inputs.resize(graph.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const ValueId input = graph.inputs[i].value;
    if (std::optional<Inferred>& given = inputs[i]) {
      define(input, std::move(*given));
    } else if (model_[input].kind != Value::Kind::weight) {
      states_[row(input)] = State::absent;
    }
  }
  for (const NodeId node : order_of(id)) infer_node(node);

  --frame_.depth;
  is_running_[row(id)] = false;
  std::vector<Inferred> results;
  for (const Port& port : graph.outputs) {
    const bool is_set = states_[row(port.value)] >= State::set;
    results.push_back(is_set ? values_[row(port.value)] : Inferred());
  }
  return results;
}

void Inference::infer_node(NodeId id) {
  checkpoint();
  const Node& node = model_[id];
  if (node.kind == Node::Kind::constant && node.outputs.size() == 1 &&
      model_[node.outputs[0]].tensor != TensorId::none)
    return define(node.outputs[0], Inferred::of_tensor(model_, model_[node.outputs[0]].tensor));

  std::vector<Inferred*> operands;
  operands.reserve(node.inputs.size());
  for (const Operand& operand : node.inputs) {
    const bool is_there =
        operand.value != ValueId::none && states_[row(operand.value)] != State::absent;
    operands.push_back(is_there ? &values_[row(operand.value)] : nullptr);
  }
  std::vector<Inferred> results(node.outputs.size());
  ShapeCall call(model_, id, opset_of(node), frame_.arguments, operands, results, symbols_);
  bool has_conflict = false;
  try {
    apply_rule(call);
    if (!call.requirement().empty())
      findings_.push_back(
          {Finding::Kind::restriction, id, concat("it works only if ", call.requirement())});
  } catch (const dialects::ShapeConflict& conflict) {
    findings_.push_back({Finding::Kind::conflict, id, conflict.message});
    for (Inferred& result : results) result = {result.kind, result.element};
    has_conflict = true;
  }
  if (!has_conflict) name_data_sizes(id, call, results);

  bool has_data = false;
  State state = has_conflict ? State::contradicted : State::set;
  for_each_input(node, [&](ValueId operand) {
    has_data = has_data || varies_with_data(values_[row(operand)]);
    state = std::max(state, states_[row(operand)]);
  });
  has_data = (has_data && !operators_.reads_only_shapes(node)) || operators_.is_random(node);
  for (std::size_t i = 0; i < results.size(); ++i) {
    drop_unknown_elements(results[i]);
    results[i].depends_on_data = has_data && !has_known_elements(results[i]);
    if (node.outputs[i] != ValueId::none) define(node.outputs[i], std::move(results[i]), state);
  }
}

void Inference::apply_rule(ShapeCall& call) {
  if (infer_control_flow(call)) return;
  const dialects::ShapeRow* rule = operators_.shape_rule(call.node);
  if (rule == nullptr) return;
  call.output() = Inferred::tensor(rule->element.apply(call));
  rule->infer(call);
}

// Rules compute with the elements of tensors like any numbers. A size that comes from data gets a
// symbol of its own here.
void Inference::name_data_sizes(NodeId id, const ShapeCall& call, std::span<Inferred> results) {
  bool is_due_to_data = call.has_read_data();
  for (std::size_t i = 0; is_due_to_data && i < call.input_count(); ++i)
    is_due_to_data = !call.has_input(i) || call.input(i).has_all_sizes();
  for (Inferred& result : results) {
    for (Size& size : result.dims) {
      if (size.has_element_symbol()) size = symbols_.size_for(size, id);
      if (!size.is_known() && is_due_to_data) size = symbols_.new_size(id);
      if (size.number().value_or(0) < 0) {
        findings_.push_back({Finding::Kind::conflict, id,
                             concat("its result would have the shape ", to_string(result.dims))});
        result = Inferred::tensor(result.element);
        break;
      }
      symbols_.table.assume_at_least(size, 0);
    }
  }
}

// After one mismatch, whatever the file states further on is likely to be as outdated. It fills no
// gap from then on, and only a worse mismatch is reported.
Inference::State Inference::compare_with_file(const Value& value, Inferred& inferred, State state) {
  if (state == State::contradicted) return state;
  std::optional<Inferred> copy;
  std::optional<StatedTypes::Mismatch> mismatch =
      stated_.complete(state == State::set ? inferred : copy.emplace(inferred), value);
  if (!mismatch || (state == State::restricted && !mismatch->is_certain)) return state;
  const NodeId node = value.producer != NodeId::none ? value.producer : model_[value.graph].parent;
  findings_.push_back(
      {mismatch->is_certain ? Finding::Kind::contradiction : Finding::Kind::restriction, node,
       std::move(mismatch->message)});
  return mismatch->is_certain ? State::contradicted : State::restricted;
}

void Inference::define(ValueId id, Inferred inferred, State state) {
  const Value& value = model_[id];
  if (!is_given_by_caller(model_, value)) state = compare_with_file(value, inferred, state);
  if (frame_.function != GraphId::none) {
    const auto [merged, is_first] = in_all_calls_.try_emplace(id, inferred.type());
    if (!is_first) merged->second = common_type(merged->second, inferred);
  }
  values_[row(id)] = std::move(inferred);
  states_[row(id)] = state;
}

}  // namespace irlens::shapes
