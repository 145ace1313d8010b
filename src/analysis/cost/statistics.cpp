#include "analysis/cost/statistics.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/cost/costs.h"
#include "analysis/structure/effective_scopes.h"
#include "analysis/weights/weight_copies.h"
#include "analysis/weights/weight_owners.h"
#include "base/arithmetic.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/entry_graphs.h"
#include "model/left_out.h"
#include "model/metadata_keys.h"
#include "model/names.h"
#include "model/storage.h"
#include "model/tensor_values.h"

namespace irlens {
namespace {

using Layer = Workload::Layer;

constexpr std::string_view kNotStated = "not stated";

std::string result_element(const Model& model, const Node& node) {
  const auto first =
      std::ranges::find_if(node.outputs, [](ValueId v) { return v != ValueId::none; });
  const Type type = first == node.outputs.end() ? Type{} : model[*first].type;
  if (!type.known()) return std::string(kNotStated);
  const bool has_elements = type.kind == Type::Kind::tensor || type.kind == Type::Kind::sparse;
  return has_elements ? element_name(type) : "not a tensor";
}

bool has_profiles(const Model& model) {
  return traits_of(model).entries == FormatTraits::Entries::profiles;
}

// An ETRecord holds one model at several stages, and an engine one network for several profiles.
std::string_view variant_of(const Model& model, GraphId id) {
  const std::string_view name = model[id].name;
  if (traits_of(model).entries == FormatTraits::Entries::stages)
    return name.substr(0, name.find('/'));
  if (!has_profiles(model)) return {};
  const std::size_t start = name.rfind("profile");
  return start == std::string_view::npos ? "profile0" : name.substr(start);
}

template <class Table>
std::vector<TallyRow> rows_from(const Table& table) {
  std::vector<TallyRow> rows;
  rows.reserve(table.size());
  for (const auto& [name, tally] : table) rows.push_back({std::string(name), tally});
  return rows;
}

std::vector<TallyRow> commonest_first(std::vector<TallyRow> rows) {
  std::ranges::sort(rows, [](const TallyRow& a, const TallyRow& b) {
    return std::tie(b.tally.nodes, a.name) < std::tie(a.tally.nodes, b.name);
  });
  return rows;
}

class Counter {
 public:
  Counter(Costs& costs, Statistics::Depth depth, Statistics& found);

  void count() {
    count_nodes();
    count_weights();
    finish();
  }

 private:
  struct Weight {
    TensorId tensor;
    NodeId owner;
    GraphId graph;
    TensorTally* kind;  // Null for a delegate's code.
  };

  void count_nodes();
  void count_weights();
  void finish();
  void find_delegate_calls();
  void add_to_tables(NodeId id, Tally tally);
  void add(NodeId id, std::string_view row_apart, const Tally& tally, const std::string& element);
  void count_node(NodeId id);
  void count_attributes(NodeId id, std::vector<Weight>& weights);
  std::vector<Weight> stored_values();

  const Model& model_;
  const Selection& selection_;
  bool has_tables_;
  bool needs_owners_;
  Statistics& found_;
  const Operators& operators_;
  const Workload& workload_;
  const TrafficCounts* traffic_;        // Null without tables.
  std::vector<NodeId> delegate_calls_;  // By graph: the outermost delegate call around it.
  std::vector<bool> is_repeated_;       // By node: an earlier call has the same payload.
  std::vector<NodeId> included_;
  std::vector<ScopeId> scopes_;
  std::unordered_map<std::string_view, Tally> by_operator_;
  std::unordered_map<std::string_view, Tally> by_payload_operator_;
  std::map<std::string, Tally> by_implied_;
  std::map<std::string_view, Tally> apart_;
  std::map<std::string, Tally> by_element_;
};

Counter::Counter(Costs& costs, Statistics::Depth depth, Statistics& found)
    : model_(costs.model),
      selection_(costs.selection),
      has_tables_(depth == Statistics::Depth::tables),
      needs_owners_(depth != Statistics::Depth::totals),
      found_(found),
      operators_(costs.operators),
      workload_(costs.workload()),
      traffic_(has_tables_ ? &costs.traffic() : nullptr),
      delegate_calls_(model_.graphs().size(), NodeId::none),
      is_repeated_(model_.nodes().size()) {
  const Model& model = model_;
  const std::vector<GraphId> entries = counted_entries(model, selection_);
  if (entries.size() < model.entry_graphs().size()) found.variant = variant_of(model, entries[0]);
  found.work_gaps = workload_.gaps();
  find_delegate_calls();
  if (depth == Statistics::Depth::nodes) found.nodes.resize(model.nodes().size());
  if (!has_tables_) return;
  found.traffic_gaps = traffic_->gaps;
  scopes_ = effective_scopes(model);
  found.modules.resize(model.scopes().size());
}

void Counter::find_delegate_calls() {
  for (const GraphId id : graph_ids(model_)) {
    for (GraphId graph = id;
         workload_.layer(graph) == Layer::payload && model_[graph].parent != NodeId::none;) {
      delegate_calls_[row(id)] = model_[graph].parent;
      graph = model_[model_[graph].parent].graph;
    }
  }
}

// Adds to the rows of a node's operator and modules.
void Counter::add_to_tables(NodeId id, Tally tally) {
  const Node& node = model_[id];
  const NodeId call = delegate_calls_[row(node.graph)];
  if (call != NodeId::none) {
    by_payload_operator_[node.op].add(tally);
    tally.nodes = 0;
  }
  const Node& shown = call != NodeId::none ? model_[call] : node;
  (shown.is_implied ? by_implied_[shown_op(shown)] : by_operator_[shown.op]).add(tally);
  if (scopes_[row(id)] == ScopeId::root) found_.no_module.add(tally);
  for (ScopeId s = scopes_[row(id)]; s != ScopeId::none; s = model_[s].parent)
    found_.modules[row(s)].tally.add(tally);
}

// Adds to the total and to the rows of a node. Without a node, adds to the row named `row_apart`.
void Counter::add(NodeId id, std::string_view row_apart, const Tally& tally,
                  const std::string& element) {
  Tally outside = tally;
  if (id != NodeId::none && delegate_calls_[row(model_[id].graph)] != NodeId::none)
    outside.nodes = 0;
  found_.total.add(outside);
  if (!needs_owners_) return;
  if (has_tables_ && (!outside.is_empty() || id == NodeId::none)) by_element_[element].add(outside);
  if (id == NodeId::none) {
    apart_[row_apart].add(tally);
  } else if (has_tables_) {
    add_to_tables(id, tally);
  } else {
    found_.nodes[row(id)].add(tally);
  }
}

void Counter::count_node(NodeId id) {
  const Node& node = model_[id];
  const bool is_in_function = workload_.layer(node.graph) == Layer::function;
  Amount work = is_in_function ? Amount() : workload_.cost(id);
  if (work.known > 0 && work.known >= UINT64_MAX - found_.total.macs) {
    work.is_exact = false;
    add_gap(found_.work_gaps, model_, Gap::Cause::overflow, id);
  }
  const bool is_included = workload_.includes(id);
  const bool hides = is_included && hides_weights(model_, operators_, node);
  if (hides) {
    const bool is_delegate = node.kind == Node::Kind::delegate_call;
    add_gap(found_.weight_gaps, model_, is_delegate ? Gap::Cause::payload : Gap::Cause::weights,
            id);
  }
  const Tally tally{.nodes = is_included && !node.is_implied && !is_in_function ? 1U : 0U,
                    .macs = work.known,
                    .nodes_without_macs = work.is_exact ? 0U : 1U,
                    .unknown_weights = hides ? 1U : 0U,
                    .traffic = traffic_ != nullptr ? traffic_->nodes[row(id)] : Traffic()};
  if (tally.is_empty()) return;
  if (delegate_calls_[row(node.graph)] != NodeId::none) found_.in_delegates.add(tally);
  add(workload_.outside_functions(id), {}, tally, has_tables_ ? result_element(model_, node) : "");
  if (!has_tables_ || is_in_function || !is_guessed(model_, scopes_, id)) return;
  for (ScopeId s = scopes_[row(id)]; s != ScopeId::none; s = model_[s].parent)
    ++found_.modules[row(s)].guessed_nodes;
}

void Counter::count_nodes() {
  const std::vector<bool> is_program = graphs_under(model_, Graph::Role::entry);
  for (const GraphId id : graph_ids(model_)) {
    if (is_program[row(id)] && model_[id].parent != NodeId::none) ++found_.subgraphs;
  }
  std::unordered_map<std::string_view, Tally> ops;
  std::set<std::int64_t> payloads;
  const std::string_view others = has_profiles(model_) ? "(other profiles)" : "(other stages)";
  for (const NodeId id : node_ids(model_)) {
    const Node& node = model_[id];
    const bool is_reached = workload_.layer(node.graph) != Layer::none;
    if (is_program[row(node.graph)] && selection_.contains(id) && !node.is_implied) {
      ++ops[node.op].nodes;
      if (node.kind == Node::Kind::delegate_call) ++found_.delegate_calls;
      if (!is_reached) add(NodeId::none, others, {.nodes = 1}, std::string(others));
    }
    if (!is_reached) continue;
    count_node(id);
    if (!workload_.includes(id)) continue;
    included_.push_back(id);
    if (node.kind != Node::Kind::delegate_call) continue;
    const auto* offset = find<std::int64_t>(node.metadata, keys::kPayloadOffset);
    is_repeated_[row(id)] = offset != nullptr && !payloads.insert(*offset).second;
  }
  found_.ops = commonest_first(rows_from(ops));
}

// The weights and constants of the selection. A tensor may come up several times, because methods
// share weights and modules tie them.
std::vector<Counter::Weight> Counter::stored_values() {
  const bool is_whole = selection_.is_everything();
  std::vector<NodeId> owners(model_.tensors().size(), NodeId::none);
  if (needs_owners_ || !is_whole) owners = weight_owners(model_, operators_, included_);
  // A function that nothing calls still takes room.
  const std::vector<bool> is_function = graphs_under(model_, Graph::Role::function);
  const bool are_constants_weights = traits_of(model_).constants_are_weights;
  std::vector<Weight> weights;
  for (const ValueId id : value_ids(model_)) {
    const Value& value = model_[id];
    if (value.tensor == TensorId::none) continue;
    if (workload_.layer(value.graph) == Layer::none && !is_function[row(value.graph)]) continue;
    const NodeId call = delegate_calls_[row(value.graph)];
    if (call != NodeId::none && is_repeated_[row(call)]) continue;
    NodeId owner = owners[row(value.tensor)];
    if (owner == NodeId::none && !is_whole) {
      if (value.producer == NodeId::none || !workload_.includes(value.producer)) continue;
      owner = value.producer;
    }
    const auto* role = find<std::string_view>(value.metadata, keys::kRole);
    const bool is_trained =
        value.kind == Value::Kind::weight ||
        (are_constants_weights && !is_scalar_or_shape(model_[value.tensor].type));
    TensorTally* kind = is_trained || call != NodeId::none ? &found_.parameters : &found_.constants;
    if (role != nullptr && *role == keys::kPayloadRole) kind = nullptr;
    weights.push_back({value.tensor, owner, value.graph, kind});
  }
  return weights;
}

// ONNX's plug-ins keep weights in attributes as tensors, and ONNX-ML also as lists of floats.
void Counter::count_attributes(NodeId id, std::vector<Weight>& weights) {
  const Node& node = model_[id];
  if (node.kind != Node::Kind::operation || node.domain.empty()) return;
  for (const auto& [name, value] : node.attributes) {
    const auto* tensor = value.as<TensorId>();
    if (tensor != nullptr && model_[*tensor].type.element_count() != 1)
      weights.push_back({*tensor, id, node.graph, &found_.constants});
    if (node.domain != "ai.onnx.ml") continue;
    const List* list = value.as<List>();
    Tally tally;
    if (is_left_out(value)) {
      tally.unknown_weights = 1;
      add_gap(found_.weight_gaps, model_, Gap::Cause::weights, NodeId::none);
    } else if (list != nullptr && !list->items.empty() && list->items[0].as<float>() != nullptr) {
      tally.weight_bytes = list->items.size() * sizeof(float);
      found_.constants.add(list->items.size(), tally.weight_bytes);
    }
    if (!tally.is_empty()) add(workload_.outside_functions(id), {}, tally, "float32");
  }
}

void Counter::count_weights() {
  std::vector<Weight> weights = stored_values();
  if (traits_of(model_).attributes_hold_weights) {
    for (const NodeId id : included_) count_attributes(id, weights);
  }
  std::vector<bool> is_seen(model_.tensors().size());
  std::erase_if(weights, [&](const Weight& weight) {
    const bool was_seen = is_seen[row(weight.tensor)];
    is_seen[row(weight.tensor)] = true;
    return was_seen;
  });

  std::vector<bool> is_returned(model_.tensors().size());
  std::vector<bool> is_copy(model_.tensors().size());
  if (needs_owners_) {
    for (const Graph& graph : model_.graphs()) {
      for (const Port& port : graph.outputs) {
        const TensorId tensor = model_[port.value].tensor;
        if (tensor != TensorId::none) is_returned[row(tensor)] = true;
      }
    }
    std::vector<Weight> by_use = weights;
    std::erase_if(by_use, [](const Weight& weight) { return weight.owner == NodeId::none; });
    std::ranges::sort(by_use, {}, [](const Weight& w) { return std::pair(w.owner, w.tensor); });
    std::vector<TensorId> used;
    used.reserve(by_use.size());
    for (const Weight& weight : by_use) used.push_back(weight.tensor);
    is_copy = find_copies(model_, used);
  }

  for (const auto& [tensor, owner, graph, kind] : weights) {
    const Type& type = model_[tensor].type;
    const std::optional<std::uint64_t> elements = type.element_count();
    Tally tally{.weight_bytes = tensor_bytes(model_, tensor)};
    if (!elements || (!type.byte_size() && tally.weight_bytes == 0 && elements != 0 &&
                      type.kind != Type::Kind::sparse)) {
      tally.unknown_weights = 1;
      add_gap(found_.weight_gaps, model_, Gap::Cause::weights, NodeId::none);
    }
    if (kind != nullptr) kind->add(elements.value_or(0), tally.weight_bytes);
    if (delegate_calls_[row(graph)] != NodeId::none) found_.in_delegates.add(tally);
    const std::string element = has_tables_ ? element_name(type) : "";
    if (is_copy[row(tensor)]) {
      add(NodeId::none, "(stored twice)", tally, element);
    } else if (owner == NodeId::none) {
      add(NodeId::none, is_returned[row(tensor)] ? "(returned)" : "(unused)", tally, element);
    } else {
      add(workload_.outside_functions(owner), {}, tally, element);
    }
  }
}

void Counter::finish() {
  if (workload_.has_unread_part()) {
    constexpr Amount kUnknown{0, false};
    add(NodeId::none, "(not read)",
        {.nodes_without_macs = 1, .unknown_weights = 1, .traffic = {kUnknown, kUnknown, kUnknown}},
        std::string(kNotStated));
    add_gap(found_.work_gaps, model_, Gap::Cause::unread, NodeId::none);
    add_gap(found_.weight_gaps, model_, Gap::Cause::unread, NodeId::none);
    add_gap(found_.traffic_gaps, model_, Gap::Cause::unread, NodeId::none);
  }
  std::vector<TallyRow> rows = rows_from(by_operator_);
  for (TallyRow& implied : rows_from(by_implied_)) rows.push_back(std::move(implied));
  found_.operators = commonest_first(std::move(rows));
  found_.payload_operators = commonest_first(rows_from(by_payload_operator_));
  found_.apart = rows_from(apart_);
  found_.elements = rows_from(by_element_);
}

}  // namespace

std::vector<GraphId> counted_entries(const Model& model, const Selection& selection) {
  std::vector<GraphId> entries(model.entry_graphs().begin(), model.entry_graphs().end());
  const auto first = std::ranges::find_if(entries, [&](GraphId id) {
    return std::ranges::any_of(model[id].nodes, [&](NodeId n) { return selection.shows(n); });
  });
  const std::string_view variant = variant_of(model, first == entries.end() ? entries[0] : *first);
  std::erase_if(entries, [&](GraphId id) { return variant_of(model, id) != variant; });
  return entries;
}

void Tally::add(const Tally& other) {
  nodes += other.nodes;
  nodes_without_macs += other.nodes_without_macs;
  unknown_weights += other.unknown_weights;
  add_saturating(weight_bytes, other.weight_bytes);
  add_saturating(macs, other.macs);
  if (!other.traffic.is_zero()) traffic.add(other.traffic);
}

bool Tally::is_empty() const {
  return (nodes | weight_bytes | macs | nodes_without_macs | unknown_weights) == 0 &&
         traffic.is_zero();
}

void TensorTally::add(std::uint64_t more_elements, std::uint64_t more_bytes) {
  ++tensors;
  add_saturating(elements, more_elements);
  add_saturating(bytes, more_bytes);
}

Statistics::Statistics(const Model& model, const Selection& selection, Depth depth) {
  Costs costs(model, selection);
  Counter(costs, depth, *this).count();
}

Statistics::Statistics(Costs& costs, Depth depth) { Counter(costs, depth, *this).count(); }

}  // namespace irlens
