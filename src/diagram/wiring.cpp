#include "diagram/wiring.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/strings.h"
#include "base/unicode.h"
#include "diagram/epilogue.h"
#include "diagram/repeats.h"
#include "model/dataflow.h"
#include "model/element_type.h"
#include "model/failure_site.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::diagram {
namespace {

constexpr std::size_t kSmallestGroup = 3;
constexpr std::size_t kCrowdOfPorts = 24;
constexpr std::size_t kMostLabelledResults = 6;
constexpr std::size_t kMostNamedUsers = 20;

std::vector<std::vector<ValueId>> without_small_groups(std::vector<std::vector<ValueId>> groups) {
  std::vector<std::vector<ValueId>> result;
  for (auto& group : groups) {
    if (group.size() >= kSmallestGroup) {
      result.push_back(std::move(group));
    } else {
      for (const ValueId id : group) result.push_back({id});
    }
  }
  return result;
}

class Wiring {
 public:
  Wiring(BuildState& state, const GraphJob& job)
      : state_(state), model_(state.model), diagram_(state.diagram), job_(job) {}

  void add_inputs();
  void connect(NodeId id);
  void mark_omitted_users(NodeId id);
  void add_outputs();
  void forget_nets();

 private:
  const NodeLocation& location(NodeId id) const { return state_.locations[row(id)]; }
  bool is_drawn(NodeId id) const { return id != NodeId::none && location(id).place != kNone; }
  bool is_constant(ValueId id) const { return state_.labeller.is_drawn_in_users(id); }
  bool is_in(Index repeat, NodeId id) const;
  NodeId drawn_node(NodeId id) const;
  ValueId drawn_input(ValueId id) const;
  bool is_between_blocks(NodeId from, NodeId to) const;
  std::vector<std::vector<ValueId>> groups(const std::vector<ValueId>& values,
                                           bool by_producer) const;
  Index frame_around(std::span<const NodeId> nodes) const;
  Index port_frame(Shape shape, ValueId id) const;
  Index add_port(Shape shape, const std::vector<ValueId>& group);
  Index add_outside_source(ValueId id);
  Index add_net(ValueId id, Index source);
  Index net_of(ValueId id);
  const PayloadPorts* payload_of(NodeId call) const;
  void link(NodeId user, ValueId value, Link::Style style, Index position, Index operand = kNone);

  BuildState& state_;
  const Model& model_;
  Diagram& diagram_;
  const GraphJob& job_;
  std::vector<ValueId> with_nets_;
  std::set<std::pair<Index, Index>> folded_links_;
  std::set<std::pair<Index, Index>> nets_into_blocks_;
};

bool Wiring::is_in(Index repeat, NodeId id) const {
  const PlaceRange range = state_.repeats[repeat];
  return location(id).place >= range.begin && location(id).place < range.end;
}

NodeId Wiring::drawn_node(NodeId id) const {
  while (location(id).stand_in != NodeId::none) id = location(id).stand_in;
  return id;
}

// An open repeat shows one block, so edges within and between the others are left out.
bool Wiring::is_between_blocks(NodeId from, NodeId to) const {
  const auto leaves_block = [&](NodeId id, NodeId other) {
    for (; location(id).stand_in != NodeId::none; id = location(id).stand_in) {
      if (is_in(location(id).repeat, other)) return true;
    }
    return false;
  };
  return leaves_block(from, to) || leaves_block(to, from);
}

// Groups numbered values that belong to one folded block, such as each layer's cached keys.
std::vector<std::vector<ValueId>> Wiring::groups(const std::vector<ValueId>& values,
                                                 bool by_producer) const {
  std::map<std::tuple<Index, std::string_view, std::string_view, std::string>, std::size_t> known;
  std::vector<std::vector<ValueId>> found;
  for (const ValueId id : values) {
    const auto users = model_.users(id);
    const NodeId last_user = users.empty() ? NodeId::none : users.back();
    const NodeId neighbour = by_producer ? model_[id].producer : last_user;
    const Index block = is_drawn(neighbour) ? location(neighbour).block : kNone;
    const auto name = split_at_number(model_[id].name);
    std::size_t group = found.size();
    if (block != kNone && name && !state_.options.all_edges && !state_.is_explorable) {
      const std::string type = by_producer ? "" : to_string(model_[id].type);
      group = known.try_emplace({block, name->before, name->after, type}, group).first->second;
    }
    if (group == found.size()) found.emplace_back();
    found[group].push_back(id);
  }
  std::vector<std::vector<ValueId>> result = without_small_groups(std::move(found));
  if (result.size() <= kCrowdOfPorts || state_.options.all_edges || state_.options.flat ||
      state_.is_explorable)
    return result;
  // A training step has hundreds of ports. Those that meet the same boxes become one.
  std::map<std::set<Index>, std::size_t> by_boxes;
  found.clear();
  for (const ValueId id : values) {
    std::set<Index> boxes;
    for (const NodeId node : by_producer ? std::span(&model_[id].producer, 1) : model_.users(id)) {
      if (is_drawn(node)) boxes.insert(location(drawn_node(node)).box);
    }
    const auto [entry, is_new] = by_boxes.try_emplace(boxes, found.size());
    (is_new ? found.emplace_back() : found[entry->second]).push_back(id);
  }
  return without_small_groups(std::move(found));
}

// The innermost frame that holds all of these nodes that are drawn.
Index Wiring::frame_around(std::span<const NodeId> nodes) const {
  std::optional<Index> common;
  for (const NodeId node : nodes) {
    if (!is_drawn(node)) continue;
    Index frame = diagram_.boxes[location(node).box].frame;
    // A frame comes before its contents, so the later one is not the outer one.
    for (Index other = common.value_or(frame); frame != other && frame != kNone;) {
      if (other == kNone) return kNone;
      Index& later = frame > other ? frame : other;
      later = diagram_.boxes[later].frame;
    }
    common = frame;
  }
  return common.value_or(kNone);
}

// An input or output that only one repeated block uses is drawn inside that block. Otherwise the
// line of each layer's cached keys would run past all the layers before it.
Index Wiring::port_frame(Shape shape, ValueId id) const {
  constexpr std::size_t kManyPorts = 8;
  const Graph& graph = model_[job_.graph];
  if (!state_.is_explorable ||
      (shape == Shape::output ? graph.outputs : graph.inputs).size() <= kManyPorts)
    return job_.frame;
  // The first ones are what the model is about, and the rest are weights or states.
  constexpr std::size_t kMainPorts = 3;
  if (const auto ports = shape == Shape::output ? graph.outputs : graph.inputs;
      ports.size() > kCrowdOfPorts &&
      std::ranges::count(ports.first(kMainPorts), id, &Port::value) == 0) {
    if (const Index frame = frame_around(shape == Shape::output ? std::span(&model_[id].producer, 1)
                                                                : model_.users(id));
        frame != kNone)
      return frame;
  }
  std::set<Index> blocks;
  for (const NodeId node :
       shape == Shape::output ? std::span(&model_[id].producer, 1) : model_.users(id)) {
    if (is_drawn(node)) blocks.insert(location(node).block);
  }
  return blocks.size() == 1 && *blocks.begin() != kNone ? *blocks.begin() : job_.frame;
}

Index Wiring::add_port(Shape shape, const std::vector<ValueId>& group) {
  const Value& first = model_[group.front()];
  const std::string name = group.size() == 1
                               ? std::string(first.name)
                               : range_label(first.name, model_[group.back()].name, group.size());
  return diagram_.add(Box{
      .shape = shape,
      .is_repeated = group.size() > 1,
      .is_focus =
          is_failure_site(shape == Shape::output ? model_[job_.graph].metadata : first.metadata) ||
          !list_items(first.metadata, keys::kChange).empty(),
      .frame = port_frame(shape, group.front()),
      .title = label_text(name),
      .tooltip = printable(name),
      .value = group.front()});
}

Index Wiring::add_net(ValueId id, Index source) {
  const Value& value = model_[id];
  Net net{.source = source,
          .name = printable(value.name),
          .label = type_label(value.type),
          .value = id};
  if (diagram_.boxes[source].shape == Shape::operation && value.producer != NodeId::none) {
    const auto results = model_[value.producer].outputs;
    if (results.size() > kMostLabelledResults) net.label.clear();
    if (results.size() > 1) {
      // Results are numbered in a row unless one is left out.
      std::size_t position = results[0] == ValueId::none ? 0 : row(id) - row(results[0]);
      if (position >= results.size() || results[position] != id) {
        position = static_cast<std::size_t>(std::ranges::find(results, id) - results.begin());
      }
      net.label = concat(position, net.label.empty() ? "" : ": ", net.label);
    }
  }
  if (const auto integers = state_.view.quantized_to(id))
    append(net.label, net.label.empty() ? "" : " ", "q/dq",
           *integers == ElementType::unknown ? "" : concat(' ', traits(*integers).short_name));
  with_nets_.push_back(id);
  return state_.nets[row(id)] = diagram_.add(std::move(net));
}

// A node that only restates an input has no box, and its result stands for that input.
ValueId Wiring::drawn_input(ValueId id) const {
  const auto users = model_.users(id);
  const bool is_restated =
      users.size() == 1 && !is_drawn(users[0]) && restates_input(model_, model_[users[0]]);
  return is_restated ? model_[users[0]].outputs[0] : id;
}

const PayloadPorts* Wiring::payload_of(NodeId call) const {
  const auto found = state_.payloads.find(call);
  return found == state_.payloads.end() ? nullptr : &found->second;
}

void Wiring::add_inputs() {
  if (const PayloadPorts* ports = payload_of(job_.in_place_of)) {
    for (const Index box : ports->inputs) add_net(drawn_input(diagram_.boxes[box].value), box);
    return;
  }
  std::vector<ValueId> inputs;
  for (const Port& port : model_[job_.graph].inputs) {
    const ValueId id = drawn_input(port.value);
    const bool is_needed =
        state_.options.selection.is_everything() ||
        std::ranges::any_of(model_.users(id), [&](NodeId n) { return is_drawn(n); });
    if (is_needed && !is_constant(id)) inputs.push_back(id);
  }
  for (const auto& group : groups(inputs, false)) {
    const Index net = add_net(group.front(), add_port(Shape::input, group));
    diagram_.nets[net].is_bundle = group.size() > 1;
    const auto has_other_type = [&](ValueId id) {
      return type_label(model_[id].type) != diagram_.nets[net].label;
    };
    if (group.size() > 1 && std::ranges::any_of(group, has_other_type))
      diagram_.nets[net].label.clear();
    for (const ValueId member : group) state_.nets[row(with_nets_.emplace_back(member))] = net;
  }
}

// A box for a value whose source is not in this picture of the graph.
Index Wiring::add_outside_source(ValueId id) {
  const Value& value = model_[id];
  if (value.kind == Value::Kind::input && value.graph == job_.graph) {
    return add_port(Shape::input, {id});
  }
  const Index index = add_port(Shape::omitted, {id});
  Box& box = diagram_.boxes[index];
  if (value.kind == Value::Kind::undefined) {
    box.badge = "undefined";
  } else if (value.graph != job_.graph) {
    box.badge = "outer";
  } else if (value.producer == NodeId::none) {
    box.badge = "weight";
  } else {
    box.title = concat("… ", label_text(model_[value.producer].op));
    box.badge = concat('#', model_[value.producer].index, " omitted");
    box.tooltip = describe(model_, value.producer);
  }
  return index;
}

Index Wiring::net_of(ValueId id) {
  const NodeId producer = model_[id].producer;
  if (is_drawn(producer) && location(producer).stand_in != NodeId::none) {
    const auto own = model_[producer].outputs;
    const auto drawn = model_[drawn_node(producer)].outputs;
    const auto position = static_cast<std::size_t>(std::ranges::find(own, id) - own.begin());
    if (position < drawn.size() && drawn[position] != ValueId::none) id = drawn[position];
  }
  if (state_.nets[row(id)] != kNone) return state_.nets[row(id)];
  if (const PayloadPorts* ports = is_drawn(producer) ? payload_of(drawn_node(producer)) : nullptr) {
    const auto results = model_[drawn_node(producer)].outputs;
    const auto position =
        static_cast<std::size_t>(std::ranges::find(results, id) - results.begin());
    return add_net(id, ports->outputs.at(position < results.size() ? position : 0));
  }
  return add_net(id,
                 is_drawn(producer) ? location(drawn_node(producer)).box : add_outside_source(id));
}

void Wiring::link(NodeId user, ValueId value, Link::Style style, Index position, Index operand) {
  const NodeId producer = model_[value].producer;
  const PayloadPorts* ports = payload_of(drawn_node(user));
  if (ports != nullptr && operand >= ports->inputs.size()) return;
  const Index target = ports != nullptr ? ports->inputs[operand] : location(drawn_node(user)).box;
  const bool is_folded = diagram_.boxes[target].shape != Shape::operation;
  if (is_drawn(producer) && (is_between_blocks(producer, user) ||
                             (is_folded && location(drawn_node(producer)).box == target))) {
    return;
  }
  const Index net = net_of(value);
  if (location(user).block != kNone) {
    const bool is_new = nets_into_blocks_.emplace(net, location(user).block).second;
    if (!is_new && location(user).stand_in != NodeId::none) return;
  }
  if (is_folded && !folded_links_.emplace(net, target).second) return;
  if (diagram_.boxes[diagram_.nets[net].source].shape == Shape::omitted)
    style = Link::Style::implicit;
  diagram_.links.push_back({net, target, style, is_folded ? kNone : position});
}

void Wiring::connect(NodeId id) {
  const Node& node = model_[id];
  const auto is_wired = [&](ValueId value) {
    return value != ValueId::none && !is_constant(value);
  };
  const auto wired = std::ranges::count_if(node.inputs, is_wired, &Operand::value);
  const bool order_matters = node.inputs.size() > 1 && !state_.labeller.is_commutative(node);
  const bool numbers_all = is_epilogue(model_);
  for (Index i = 0; i < node.inputs.size(); ++i) {
    if (!is_wired(node.inputs[i].value)) continue;
    if (node.inputs[i].name == keys::kRemovedEdge) {
      link(id, node.inputs[i].value, Link::Style::implicit, kNone);
      continue;
    }
    link(id, node.inputs[i].value, Link::Style::operand,
         numbers_all || (order_matters && (wired > 1 || i > 0)) ? i : kNone, i);
  }
  for (const ValueId captured : node.captures) {
    if (is_wired(captured)) link(id, captured, Link::Style::implicit, kNone);
  }
}

void Wiring::mark_omitted_users(NodeId id) {
  for (const ValueId output : model_[id].outputs) {
    if (output == ValueId::none) continue;
    std::vector<std::string> omitted;
    for (const NodeId user : model_.users(output)) {
      if (model_[user].graph != job_.graph || state_.options.selection.shows(user)) continue;
      omitted.push_back(concat(label_text(model_[user].op), " #", model_[user].index));
    }
    if (omitted.empty()) continue;
    const Index net = net_of(output);
    if (!folded_links_.emplace(net, kNone).second) continue;
    const Index box = diagram_.add(Box{
        .shape = Shape::omitted,
        .frame = job_.frame,
        .title = concat("… ", omitted.size() == 1 ? omitted[0] : counted(omitted.size(), "user")),
        .badge = "omitted",
        .tooltip = join_some(omitted, kMostNamedUsers)});
    diagram_.links.push_back({net, box, Link::Style::implicit});
  }
}

void Wiring::add_outputs() {
  if (const PayloadPorts* ports = payload_of(job_.in_place_of)) {
    for (const Index box : ports->outputs)
      diagram_.links.push_back({net_of(diagram_.boxes[box].value), box});
    return;
  }
  std::vector<ValueId> outputs;
  for (const Port& port : model_[job_.graph].outputs) {
    if (state_.options.selection.is_everything() || is_drawn(model_[port.value].producer)) {
      outputs.push_back(port.value);
    }
  }
  for (const auto& group : groups(outputs, true)) {
    const Index box = add_port(Shape::output, group);
    for (const ValueId member : group) {
      const Index net = net_of(member);
      if (folded_links_.emplace(net, box).second) diagram_.links.push_back({net, box});
    }
  }
}

void Wiring::forget_nets() {
  for (const ValueId id : with_nets_) state_.nets[row(id)] = kNone;
}

}  // namespace

void wire_graph(BuildState& state, const GraphJob& job, std::span<const NodeId> nodes) {
  Wiring wiring(state, job);
  wiring.add_inputs();
  for (const NodeId id : nodes) wiring.connect(id);
  if (!state.options.selection.is_everything()) {
    for (const NodeId id : nodes) wiring.mark_omitted_users(id);
  }
  wiring.add_outputs();
  wiring.forget_nets();
}

}  // namespace irlens::diagram
