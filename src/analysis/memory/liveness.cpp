#include "analysis/memory/liveness.h"

#include <algorithm>
#include <utility>

#include "analysis/memory/timeline.h"
#include "base/arithmetic.h"
#include "dialects/format_traits.h"
#include "dialects/subgraph_calls.h"
#include "dialects/trip_count.h"
#include "model/dataflow.h"
#include "model/nesting.h"

namespace irlens {
namespace {

using Handle = Timeline::Handle;
using StorageKind = ResultStorage::Kind;
/// An arena and an offset. Arena 0 is none.
using Place = std::pair<std::size_t, std::uint64_t>;

// A function is walked again for each set of constant arguments, but only so often.
constexpr std::size_t kMostVariants = 8;

Place place_of(const Value& value) {
  const auto* arena = find<std::int64_t>(value.metadata, "arena");
  const auto* offset = find<std::int64_t>(value.metadata, "offset");
  if (arena == nullptr || offset == nullptr || *arena < 1) return {};
  return {static_cast<std::size_t>(*arena), static_cast<std::uint64_t>(*offset)};
}

// The plan shows this even for a kernel that no dialect knows.
bool is_updated_in_place(const Model& model, ValueId id) {
  const Place place = place_of(model[id]);
  return std::ranges::any_of(model.users(id), [&](NodeId user) {
    return std::ranges::any_of(model[user].outputs, [&](ValueId result) {
      return result != ValueId::none && place_of(model[result]) == place;
    });
  });
}

std::uint64_t known_bytes(const Type& type) {
  std::uint64_t bytes = most_bytes(type).value_or(0);
  for (const Type& item : type.children) add_saturating(bytes, known_bytes(item));
  return bytes;
}

}  // namespace

// One pass over the nodes of one graph.
class Liveness::Walk {
 public:
  Walk(Liveness& all, const MemoryRules& rules, bool is_planned, GraphId graph, unsigned depth)
      : all_(all),
        model_(all.model_),
        rules_(rules),
        is_planned_(is_planned),
        graph_(graph),
        depth_(depth) {}

  /// The inputs of a subgraph lie in the memory of the graph around it, unless `owns_inputs`.
  GraphMemory run(const std::vector<bool>& constant_inputs, bool owns_inputs) &&;

 private:
  bool is_own(ValueId id) const { return id != ValueId::none && model_[id].graph == graph_; }
  Handle handle(ValueId id) const { return is_own(id) ? all_.handles_[row(id)] : 0; }
  bool is_constant(ValueId id) const { return id != ValueId::none && all_.is_constant_[row(id)]; }
  // A plan has no place for an integer that a method computes, such as a size.
  bool is_number(ValueId id) const {
    const Value& value = model_[id];
    return value.type.dims.empty() && place_of(value).first == 0;
  }
  ValueId outer_base(ValueId id) const { return is_own(id) ? all_.outer_bases_[row(id)] : id; }
  void define(ValueId id, Handle handle, bool is_constant = false, ValueId base = ValueId::none);
  void define_view(ValueId id, ValueId base);

  Buffer buffer_for(ValueId id, const Type& type, Buffer::Kind kind) const;
  Handle allocate(ValueId id, const Type& type, Buffer::Kind kind);
  void add_state(ValueId id);
  void add_sources(const std::vector<bool>& constant_inputs, bool owns_inputs);
  bool is_folded(const Node& node) const;
  void add_view_or_copy(ValueId id, ValueId base);
  bool add_shared(const Node& node, ValueId id, const ResultStorage& storage);
  bool add_planned(const std::map<Place, Handle>& operands, ValueId id);
  void add_results(const Node& node, const std::vector<ResultStorage>& storage,
                   const std::vector<ValueId>& passed_through);
  const Inner* inner(NodeId id, std::size_t which, Control control);
  std::vector<ValueId> add_subgraphs(NodeId id);
  void add_scratch(NodeId id, std::optional<std::uint64_t> bytes, std::size_t arena = 0);
  void visit(NodeId id);
  void fit_into_scratch(GraphMemory& memory) const;

  Liveness& all_;
  const Model& model_;
  const MemoryRules& rules_;
  bool is_planned_;
  GraphId graph_;
  unsigned depth_;
  Timeline timeline_;
  std::vector<NodeId> steps_;
  std::size_t step_ = 0;
  std::map<Place, Handle> states_;
};

void Liveness::Walk::define(ValueId id, Handle handle, bool is_constant, ValueId base) {
  all_.handles_[row(id)] = handle;
  all_.is_constant_[row(id)] = is_constant;
  all_.outer_bases_[row(id)] = base;
}

void Liveness::Walk::define_view(ValueId id, ValueId base) {
  define(id, handle(base), is_constant(base), outer_base(base));
}

Buffer Liveness::Walk::buffer_for(ValueId id, const Type& type, Buffer::Kind kind) const {
  const Place place = is_planned_ ? place_of(model_[id]) : Place();
  return {.kind = kind,
          .value = id,
          .node = model_[id].producer,
          .bytes = most_bytes(type),
          .first_step = step_,
          .last_step = step_,
          .arena = place.first,
          .offset = place.second};
}

Handle Liveness::Walk::allocate(ValueId id, const Type& type, Buffer::Kind kind) {
  if (type.kind == Type::Kind::opaque) return Timeline::kNothing;
  if (type.kind != Type::Kind::sequence || !rules_.has_tuples)
    return timeline_.add(buffer_for(id, type, kind));
  std::vector<Handle> items;
  items.reserve(type.children.size());
  for (const Type& item : type.children) items.push_back(allocate(id, item, kind));
  return timeline_.add_tuple(std::move(items));
}

void Liveness::Walk::add_state(ValueId id) {
  // A subgraph only refers to a state.
  if (depth_ > 0) return define(id, Timeline::kNothing);
  Buffer buffer = buffer_for(id, model_[id].type, Buffer::Kind::state);
  buffer.node = NodeId::none;
  buffer.bytes = state_bytes(model_, id);
  buffer.first_step = 0;
  const Handle state = timeline_.add(buffer);
  timeline_.keep(state);
  define(id, state);
  if (buffer.arena != 0) states_.try_emplace({buffer.arena, buffer.offset}, state);
}

void Liveness::Walk::add_sources(const std::vector<bool>& constant_inputs, bool owns_inputs) {
  const Graph& graph = model_[graph_];
  for (const ValueId id : graph.weights) {
    if (all_.written_.is_written[row(id)] || (is_planned_ && place_of(model_[id]).first != 0)) {
      add_state(id);
    } else {
      define(id, Timeline::kNothing, true);
    }
  }
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    const ValueId id = graph.inputs[i].value;
    if (!is_own(id) || model_[id].kind == Value::Kind::weight) continue;
    const Type& type = best_type_of(model_, graph.inputs[i]);
    // An export fixes the numbers and flags among its inputs.
    const bool is_literal = !type.known() && model_.users(id).empty();
    if (!owns_inputs || is_literal || (is_planned_ && is_number(id))) {
      define(id, Timeline::kNothing, i < constant_inputs.size() && constant_inputs[i], id);
      continue;
    }
    define(id, allocate(id, type, Buffer::Kind::input));
    if (depth_ == 0 && (rules_.keeps_input[i] || all_.written_.is_written[row(id)]))
      timeline_.keep(handle(id));
  }
}

bool Liveness::Walk::is_folded(const Node& node) const {
  bool has_input = false;
  bool are_constant = rules_.folds_constants && node.kind != Node::Kind::delegate_call;
  for_each_input(node, [&](ValueId id) {
    has_input = true;
    are_constant = are_constant && is_constant(id);
  });
  return has_input && are_constant && !all_.operators_.is_random(node) &&
         std::ranges::none_of(node.outputs, [&](ValueId id) {
           return id != ValueId::none && all_.written_.is_written[row(id)];
         });
}

void Liveness::Walk::add_view_or_copy(ValueId id, ValueId base) {
  const Type& type = model_[id].type;
  const Type& base_type = model_[base].type;
  const auto bytes = most_bytes(type);
  const auto base_bytes = most_bytes(base_type);
  const bool is_converted = type.element != base_type.element && type.ranked && base_type.ranked;
  if (is_converted || (bytes && base_bytes && bytes > base_bytes))
    return define(id, allocate(id, type, Buffer::Kind::activation));
  if (timeline_.buffer(handle(base)) == nullptr) return define_view(id, base);
  const Buffer buffer = buffer_for(id, type, Buffer::Kind::activation);
  // Without its size, nothing says that it fits into the operand.
  define(id, bytes || !base_bytes ? timeline_.add_view_or_copy(buffer, handle(base))
                                  : timeline_.add(buffer));
}

// Returns false if the result needs memory of its own.
bool Liveness::Walk::add_shared(const Node& node, ValueId id, const ResultStorage& storage) {
  const ValueId base =
      storage.operand < node.inputs.size() ? node.inputs[storage.operand].value : ValueId::none;
  const bool is_written = all_.written_.is_written[row(id)];
  switch (storage.kind) {
    case StorageKind::view:
      if (base != ValueId::none) define_view(id, base);
      return base != ValueId::none;
    case StorageKind::view_or_copy:
      add_view_or_copy(id, base);
      return true;
    case StorageKind::item:
      define(id, timeline_.item(handle(base), storage.item), is_constant(base));
      return true;
    case StorageKind::tuple: {
      std::vector<Handle> items(node.inputs.size());
      std::ranges::transform(node.inputs, items.begin(),
                             [&](const Operand& operand) { return handle(operand.value); });
      define(id, timeline_.add_tuple(std::move(items)));
      return true;
    }
    case StorageKind::weight:
      is_written ? add_state(id) : define(id, Timeline::kNothing, true);
      return true;
    case StorageKind::state:
      // Planned bytes that are read, and never written, are a kernel's scratch.
      if (is_planned_ && !is_written && !is_updated_in_place(model_, id)) return false;
      add_state(id);
      return true;
    case StorageKind::update:
      define(id, Timeline::kNothing);
      return true;
    default:
      return false;
  }
}

// A result that the plan puts where a state or an operand is takes no more memory.
bool Liveness::Walk::add_planned(const std::map<Place, Handle>& operands, ValueId id) {
  const Place place = place_of(model_[id]);
  for (const auto* places : {&std::as_const(states_), &operands}) {
    if (const auto found = places->find(place); found != places->end()) {
      define(id, found->second);
      return true;
    }
  }
  if (is_number(id)) define(id, Timeline::kNothing);
  return is_number(id);
}

void Liveness::Walk::add_results(const Node& node, const std::vector<ResultStorage>& storage,
                                 const std::vector<ValueId>& passed_through) {
  std::vector<Handle> operands;
  std::map<Place, Handle> places;
  for_each_input(node, [&](ValueId id) {
    operands.push_back(handle(id));
    if (const Place place = is_planned_ ? place_of(model_[id]) : Place(); place.first != 0)
      places.try_emplace(place, handle(id));
  });
  std::vector<Handle> reusing;
  for (std::size_t i = 0; i < node.outputs.size(); ++i) {
    const ValueId id = node.outputs[i];
    if (id == ValueId::none) continue;
    if (is_planned_ && add_planned(places, id)) continue;
    const bool has_place = is_planned_ && place_of(model_[id]).first != 0;
    const Type& type = model_[id].type;
    if (const ValueId target = all_.written_.target[row(id)]; target != ValueId::none) {
      define(id, handle(target));
    } else if ((!has_place || storage[i].kind == StorageKind::state) &&
               add_shared(node, id, storage[i])) {
      continue;
    } else if (!has_place && i < passed_through.size() && passed_through[i] != ValueId::none) {
      add_view_or_copy(id, passed_through[i]);
    } else if (!type.known() && model_.users(id).empty() && !all_.is_returned_[row(id)] &&
               all_.operators_.is_known(node)) {
      define(id, Timeline::kNothing);  // Such as the `None` of an assertion.
    } else {
      define(id, allocate(id, type, Buffer::Kind::activation));
      if (storage[i].kind == StorageKind::reuse) reusing.push_back(handle(id));
    }
  }
  if (!reusing.empty()) timeline_.allow_reuse(std::move(reusing), std::move(operands), step_);
}

// Null for a call that leads back to itself.
const Liveness::Inner* Liveness::Walk::inner(NodeId id, std::size_t which, Control control) {
  const GraphId graph = model_[id].subgraphs[which].graph;
  if (all_.is_running_[row(graph)] || depth_ >= kMaxNesting) {
    add_gap(all_.gaps_, model_, Gap::Cause::recursion, id);
    return nullptr;
  }
  std::vector<bool> constants;
  if (control == Control::call || control == Control::branch) {
    for (const ValueId operand : passed_operands(model_, model_[id], which))
      constants.push_back(is_constant(operand));
  }
  std::deque<Inner>& variants = all_.inners_[graph];
  const auto known = std::ranges::find(variants, constants, &Inner::constant_inputs);
  if (known != variants.end()) return &*known;
  if (variants.size() == kMostVariants)
    return &*std::ranges::min_element(variants, {}, &Inner::peak_bytes);

  const bool owns_inputs = rules_.loops_in_place && control == Control::while_loop;
  GraphMemory memory =
      Walk(all_, rules_, is_planned_, graph, depth_ + 1).run(constants, owns_inputs);
  Inner summary{std::move(constants), 0, 0, std::move(memory.passed_through)};
  for (const std::uint64_t bytes : live_bytes_of(memory.buffers, memory.steps.size()))
    summary.peak_bytes = std::max(summary.peak_bytes, bytes);
  for (const Buffer& buffer : memory.buffers) summary.arena = std::max(summary.arena, buffer.arena);
  return &variants.emplace_back(std::move(summary));
}

// Adds what the subgraphs need beyond the node's results. Returns for each result the value of this
// graph that it may be a view of.
std::vector<ValueId> Liveness::Walk::add_subgraphs(NodeId id) {
  const Node& node = model_[id];
  const Control control = control_of(model_, node);
  if (control == Control::unknown || control == Control::mention || is_fused_kernel(node))
    return {};
  std::vector<ValueId> bases(node.outputs.size(), ValueId::none);
  const Inner* largest = nullptr;
  for (std::size_t which = 0; which < node.subgraphs.size(); ++which) {
    if (control == Control::branch && trip_count(model_, node, which) == 0) continue;
    const Inner* summary = inner(id, which, control);
    if (summary == nullptr) continue;
    if (largest == nullptr || summary->peak_bytes > largest->peak_bytes) largest = summary;
    // Only a call is sure to pass a value through. Another branch or a later trip may not.
    if (control != Control::call || summary->passed_through.size() != bases.size()) continue;
    const std::vector<ValueId> operands = passed_operands(model_, node, which);
    std::map<ValueId, ValueId> passed;
    for (std::size_t i = 0; i < operands.size(); ++i)
      passed[model_[node.subgraphs[which].graph].inputs[i].value] = operands[i];
    for (std::size_t i = 0; i < bases.size(); ++i) {
      if (const auto found = passed.find(summary->passed_through[i]); found != passed.end())
        bases[i] = found->second;
    }
  }
  std::uint64_t results = 0;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    if (node.outputs[i] != ValueId::none && bases[i] == ValueId::none)
      add_saturating(results, known_bytes(model_[node.outputs[i]].type));
  }
  if (largest != nullptr && largest->peak_bytes > results)
    add_scratch(id, largest->peak_bytes - results, largest->arena);
  return bases;
}

void Liveness::Walk::add_scratch(NodeId id, std::optional<std::uint64_t> bytes, std::size_t arena) {
  timeline_.add({.kind = Buffer::Kind::scratch,
                 .node = id,
                 .bytes = bytes,
                 .first_step = step_,
                 .last_step = step_,
                 .arena = arena});
}

void Liveness::Walk::visit(NodeId id) {
  const Node& node = model_[id];
  if (is_folded(node)) {
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none) define(result, Timeline::kNothing, true);
    }
    return;
  }
  const std::vector<ResultStorage> storage = result_storage(model_, all_.operators_, node);
  const StorageKind first = storage.empty() ? StorageKind::own : storage[0].kind;
  step_ = steps_.size();
  if (first == StorageKind::weight || first == StorageKind::state || restates_input(model_, node))
    return add_results(node, storage, {});
  steps_.push_back(id);
  // Taking one item out of a tuple does not need the others.
  if (first != StorageKind::item || !node.subgraphs.empty())
    for_each_input(node, [&](ValueId operand) { timeline_.use(handle(operand), step_); });
  std::vector<ValueId> passed_through;
  if (node.kind == Node::Kind::delegate_call) {
    add_scratch(id, delegate_scratch(node).bytes);
  } else if (!node.subgraphs.empty()) {
    passed_through = add_subgraphs(id);
  }
  add_results(node, storage, passed_through);
}

// Where a delegate's scratch holds the live tensors too, only the rest of it is more memory.
void Liveness::Walk::fit_into_scratch(GraphMemory& memory) const {
  std::vector<std::uint64_t> live;
  for (Buffer& buffer : memory.buffers) {
    if (buffer.kind != Buffer::Kind::scratch || !buffer.bytes ||
        !delegate_scratch(model_[buffer.node]).holds_tensors)
      continue;
    if (live.empty()) live = live_bytes_of(memory.buffers, memory.steps.size());
    const std::uint64_t bytes = buffer.bytes.value_or(0);
    buffer.bytes = bytes - std::min(bytes, live[buffer.first_step] - bytes);
  }
}

GraphMemory Liveness::Walk::run(const std::vector<bool>& constant_inputs, bool owns_inputs) && {
  all_.is_running_[row(graph_)] = true;
  const std::vector<NodeId> order = all_.order_of(graph_);
  // In a cycle, a node reads a result that an earlier walk of this graph may have defined.
  for (const NodeId id : order) {
    for (const ValueId result : model_[id].outputs) {
      if (result != ValueId::none) define(result, Timeline::kNothing);
    }
  }
  add_sources(constant_inputs, owns_inputs);
  for (const NodeId id : order) visit(id);
  GraphMemory memory;
  memory.passed_through.reserve(model_[graph_].outputs.size());
  for (const Port& port : model_[graph_].outputs) {
    timeline_.mark_output(handle(port.value));
    memory.passed_through.push_back(outer_base(port.value));
  }
  memory.buffers = std::move(timeline_).finish(steps_.size());
  memory.steps = std::move(steps_);
  fit_into_scratch(memory);
  for (const Buffer& buffer : memory.buffers) {
    if (buffer.bytes) continue;
    add_gap(all_.gaps_, model_,
            buffer.kind == Buffer::Kind::scratch ? Gap::Cause::payload : Gap::Cause::shapes,
            buffer.node);
  }
  all_.is_running_[row(graph_)] = false;
  return memory;
}

Liveness::Liveness(const Model& model)
    : model_(model),
      operators_(model),
      written_(model, operators_),
      is_returned_(graph_outputs(model)),
      is_constant_(model.values().size()),
      handles_(model.values().size()),
      outer_bases_(model.values().size(), ValueId::none),
      is_placed_(model.nodes().size()),
      is_running_(model.graphs().size()) {}

// File order, unless a node comes before one that it reads from.
std::vector<NodeId> Liveness::order_of(GraphId graph) {
  const std::span<const NodeId> nodes = model_[graph].nodes;
  bool is_sorted = true;
  for (const NodeId id : nodes) {
    for_each_producer(model_, id, [&](NodeId producer) {
      is_sorted = is_sorted && (model_[producer].graph != graph || is_placed_[row(producer)]);
    });
    is_placed_[row(id)] = true;
  }
  for (const NodeId id : nodes) is_placed_[row(id)] = false;
  if (is_sorted) return {nodes.begin(), nodes.end()};
  if (sorted_.empty()) {
    sorted_.resize(model_.graphs().size());
    for (const NodeId id : dependency_order(model_)) sorted_[row(model_[id].graph)].push_back(id);
  }
  return sorted_[row(graph)];
}

bool Liveness::is_planned(GraphId entry) const {
  if (!traits_of(model_).plans_memory) return false;
  const auto has_place = [&](ValueId id) {
    return id != ValueId::none && place_of(model_[id]).first != 0;
  };
  const Graph& graph = model_[entry];
  return std::ranges::any_of(graph.inputs, has_place, &Port::value) ||
         std::ranges::any_of(graph.nodes, [&](NodeId id) {
           return std::ranges::any_of(model_[id].outputs, has_place);
         });
}

GraphMemory Liveness::of_entry(GraphId entry) {
  gaps_.clear();
  inners_.clear();
  const MemoryRules rules(model_, entry);
  return Walk(*this, rules, is_planned(entry), entry, 0).run({}, true);
}

}  // namespace irlens
