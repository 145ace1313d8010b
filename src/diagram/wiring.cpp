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
#include "model/failure_site.h"
#include "model/names.h"

namespace irlens::diagram {
namespace {

constexpr std::size_t kLeastFamily = 3;
constexpr std::size_t kMostLabelledResults = 6;

class Wiring {
 public:
  Wiring(Canvas& canvas, const Job& job)
      : canvas_(canvas), model_(canvas.model), diagram_(canvas.diagram), job_(job) {}

  void add_inputs();
  void connect(NodeId id);
  void mark_omitted_users(NodeId id);
  void add_outputs();
  void forget_nets();

 private:
  const Seat& seat(NodeId id) const { return canvas_.seats[row(id)]; }
  bool is_seated(NodeId id) const { return id != NodeId::none && seat(id).place != kNone; }
  bool is_constant(ValueId id) const {
    return canvas_.labeller.constant_behind(id) != ValueId::none;
  }
  bool is_in(Index repeat, NodeId id) const;
  NodeId drawn_node(NodeId id) const;
  ValueId drawn_input(ValueId id) const;
  bool is_between_blocks(NodeId from, NodeId to) const;
  std::vector<std::vector<ValueId>> families(const std::vector<ValueId>& values,
                                             bool by_producer) const;
  Index terminal_frame(Shape shape, ValueId id) const;
  Index add_terminal(Shape shape, const std::vector<ValueId>& family);
  Index add_outside_source(ValueId id);
  Index add_net(ValueId id, Index source);
  Index net_of(ValueId id);
  void link(NodeId user, ValueId value, Link::Style style, Index position);

  Canvas& canvas_;
  const Model& model_;
  Diagram& diagram_;
  const Job& job_;
  std::vector<ValueId> with_nets_;
  std::set<std::pair<Index, Index>> folded_links_;
  std::set<std::pair<Index, Index>> nets_into_blocks_;
};

bool Wiring::is_in(Index repeat, NodeId id) const {
  const Stretch stretch = canvas_.repeats[repeat];
  return seat(id).place >= stretch.begin && seat(id).place < stretch.end;
}

NodeId Wiring::drawn_node(NodeId id) const {
  while (seat(id).stand_in != NodeId::none) id = seat(id).stand_in;
  return id;
}

// An open repeat shows one block, so edges within and between the others are left out.
bool Wiring::is_between_blocks(NodeId from, NodeId to) const {
  const auto leaves_block = [&](NodeId id, NodeId other) {
    for (; seat(id).stand_in != NodeId::none; id = seat(id).stand_in) {
      if (is_in(seat(id).repeat, other)) return true;
    }
    return false;
  };
  return leaves_block(from, to) || leaves_block(to, from);
}

// Groups numbered values that belong to one folded block, such as each layer's cached keys.
std::vector<std::vector<ValueId>> Wiring::families(const std::vector<ValueId>& values,
                                                   bool by_producer) const {
  std::map<std::tuple<Index, std::string_view, std::string_view, std::string>, std::size_t> known;
  std::vector<std::vector<ValueId>> found;
  for (const ValueId id : values) {
    const auto users = model_.users(id);
    const NodeId last_user = users.empty() ? NodeId::none : users.back();
    const NodeId neighbour = by_producer ? model_[id].producer : last_user;
    const Index block = is_seated(neighbour) ? seat(neighbour).block : kNone;
    const auto name = split_at_number(model_[id].name);
    std::size_t family = found.size();
    if (block != kNone && name && !canvas_.options.all_edges && !canvas_.is_explorable) {
      const std::string type = by_producer ? "" : to_string(model_[id].type);
      family = known.try_emplace({block, name->before, name->after, type}, family).first->second;
    }
    if (family == found.size()) found.emplace_back();
    found[family].push_back(id);
  }
  std::vector<std::vector<ValueId>> result;
  for (auto& family : found) {
    if (family.size() >= kLeastFamily) {
      result.push_back(std::move(family));
    } else {
      for (const ValueId id : family) result.push_back({id});
    }
  }
  return result;
}

// Each layer's cached keys would otherwise run past all the layers before it.
Index Wiring::terminal_frame(Shape shape, ValueId id) const {
  constexpr std::size_t kManyTerminals = 8;
  const Graph& graph = model_[job_.graph];
  if (!canvas_.is_explorable ||
      (shape == Shape::output ? graph.outputs : graph.inputs).size() <= kManyTerminals)
    return job_.frame;
  std::set<Index> blocks;
  for (const NodeId node :
       shape == Shape::output ? std::span(&model_[id].producer, 1) : model_.users(id)) {
    if (is_seated(node)) blocks.insert(seat(node).block);
  }
  return blocks.size() == 1 && *blocks.begin() != kNone ? *blocks.begin() : job_.frame;
}

Index Wiring::add_terminal(Shape shape, const std::vector<ValueId>& family) {
  const Value& first = model_[family.front()];
  const std::string name = family.size() == 1
                               ? std::string(first.name)
                               : range_label(first.name, model_[family.back()].name, family.size());
  return diagram_.add(Box{
      .shape = shape,
      .is_repeated = family.size() > 1,
      .is_focus =
          is_failure_site(shape == Shape::output ? model_[job_.graph].metadata : first.metadata),
      .frame = terminal_frame(shape, family.front()),
      .title = label_text(name),
      .tooltip = printable(name),
      .value = family.front()});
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
  with_nets_.push_back(id);
  return canvas_.nets[row(id)] = diagram_.add(std::move(net));
}

// A node that only restates an input has no box, and its result stands for that input.
ValueId Wiring::drawn_input(ValueId id) const {
  const auto users = model_.users(id);
  const bool is_restated =
      users.size() == 1 && !is_seated(users[0]) && restates_input(model_, model_[users[0]]);
  return is_restated ? model_[users[0]].outputs[0] : id;
}

void Wiring::add_inputs() {
  std::vector<ValueId> inputs;
  for (const Port& port : model_[job_.graph].inputs) {
    const ValueId id = drawn_input(port.value);
    const bool is_needed =
        canvas_.options.selection.is_everything() ||
        std::ranges::any_of(model_.users(id), [&](NodeId n) { return is_seated(n); });
    if (is_needed && !is_constant(id)) inputs.push_back(id);
  }
  for (const auto& family : families(inputs, false)) {
    const Index net = add_net(family.front(), add_terminal(Shape::input, family));
    diagram_.nets[net].is_bundle = family.size() > 1;
    for (const ValueId member : family) canvas_.nets[row(with_nets_.emplace_back(member))] = net;
  }
}

// A box for a value whose source is not in this picture of the graph.
Index Wiring::add_outside_source(ValueId id) {
  const Value& value = model_[id];
  if (value.kind == Value::Kind::input && value.graph == job_.graph) {
    return add_terminal(Shape::input, {id});
  }
  const Index index = add_terminal(Shape::omitted, {id});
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
  if (is_seated(producer) && seat(producer).stand_in != NodeId::none) {
    const auto own = model_[producer].outputs;
    const auto drawn = model_[drawn_node(producer)].outputs;
    const auto position = static_cast<std::size_t>(std::ranges::find(own, id) - own.begin());
    if (position < drawn.size() && drawn[position] != ValueId::none) id = drawn[position];
  }
  if (canvas_.nets[row(id)] != kNone) return canvas_.nets[row(id)];
  return add_net(id, is_seated(producer) ? seat(drawn_node(producer)).box : add_outside_source(id));
}

void Wiring::link(NodeId user, ValueId value, Link::Style style, Index position) {
  const NodeId producer = model_[value].producer;
  const Index target = seat(drawn_node(user)).box;
  const bool is_folded = diagram_.boxes[target].shape != Shape::operation;
  if (is_seated(producer) && (is_between_blocks(producer, user) ||
                              (is_folded && seat(drawn_node(producer)).box == target))) {
    return;
  }
  const Index net = net_of(value);
  if (seat(user).block != kNone) {
    const bool is_new = nets_into_blocks_.emplace(net, seat(user).block).second;
    if (!is_new && seat(user).stand_in != NodeId::none) return;
  }
  if (is_folded && !folded_links_.emplace(net, target).second) return;
  if (diagram_.boxes[diagram_.nets[net].source].shape == Shape::omitted)
    style = Link::Style::implicit;
  diagram_.links.push_back({net, target, style, is_folded ? kNone : position});
}

void Wiring::connect(NodeId id) {
  const Node& node = model_[id];
  const auto is_wired = [&](ValueId value) {
    return value != ValueId::none && !is_constant(value) && !canvas_.hides(model_[value].producer);
  };
  const auto wired = std::ranges::count_if(node.inputs, is_wired, &Operand::value);
  const bool order_matters = node.inputs.size() > 1 && !canvas_.labeller.is_commutative(node);
  const bool numbers_all = is_epilogue(model_);
  for (Index i = 0; i < node.inputs.size(); ++i) {
    if (!is_wired(node.inputs[i].value)) continue;
    link(id, node.inputs[i].value, Link::Style::operand,
         numbers_all || (order_matters && (wired > 1 || i > 0)) ? i : kNone);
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
      if (model_[user].graph != job_.graph || canvas_.options.selection.shows(user)) continue;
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
        .tooltip = join_some(omitted, 20)});
    diagram_.links.push_back({net, box, Link::Style::implicit});
  }
}

void Wiring::add_outputs() {
  std::vector<ValueId> outputs;
  for (const Port& port : model_[job_.graph].outputs) {
    if (canvas_.options.selection.is_everything() || is_seated(model_[port.value].producer)) {
      outputs.push_back(port.value);
    }
  }
  for (const auto& family : families(outputs, true)) {
    const Index box = add_terminal(Shape::output, family);
    for (const ValueId member : family) {
      const Index net = net_of(member);
      if (folded_links_.emplace(net, box).second) diagram_.links.push_back({net, box});
    }
  }
}

void Wiring::forget_nets() {
  for (const ValueId id : with_nets_) canvas_.nets[row(id)] = kNone;
}

}  // namespace

void wire_graph(Canvas& canvas, const Job& job, std::span<const NodeId> nodes) {
  Wiring wiring(canvas, job);
  wiring.add_inputs();
  for (const NodeId id : nodes) wiring.connect(id);
  if (!canvas.options.selection.is_everything()) {
    for (const NodeId id : nodes) wiring.mark_omitted_users(id);
  }
  wiring.add_outputs();
  wiring.forget_nets();
}

}  // namespace irlens::diagram
