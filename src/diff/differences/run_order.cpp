#include "diff/differences/run_order.h"

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/arithmetic.h"
#include "dialects/format_traits.h"
#include "model/dataflow.h"
#include "model/nesting.h"

namespace irlens::diffing {
namespace {

using matching::Hash;
using matching::Side;

// Which values may share memory, and the node that last wrote it. It is a union-find structure with
// path halving.
class Storages {
 public:
  explicit Storages(const Side& side) : side_(side) {}

  void share(ValueId a, ValueId b) {
    const Hash first = root(a);
    const Hash second = root(b);
    if (first == second) return;
    parents_[first] = second;
    const auto other = writers_.find(first);
    if (other == writers_.end()) return;
    const NodeId writer = other->second;
    NodeId& last = writers_.try_emplace(second, writer).first->second;
    last = std::max(last, writer);
  }
  void share_with_results(ValueId operand, const Node& node) {
    for (const ValueId result : node.outputs) {
      if (result != ValueId::none) share(result, operand);
    }
  }
  void write(ValueId id, NodeId writer) { writers_[root(id)] = writer; }
  NodeId last_writer(ValueId id) {
    const auto found = writers_.find(root(id));
    return found == writers_.end() ? NodeId::none : found->second;
  }

 private:
  // Tied weights have one tensor, and the handles of one variable have the same attributes.
  Hash key(ValueId id) const {
    const Value& value = side_.model[id];
    if (value.kind == Value::Kind::weight && value.tensor != TensorId::none)
      return mix(1, row(value.tensor));
    const bool is_handle = value.type.kind == Type::Kind::opaque &&
                           value.producer != NodeId::none &&
                           side_.model[value.producer].inputs.empty() &&
                           !side_.model[value.producer].attributes.empty();
    return is_handle ? mix(2, side_[value.producer].settings) : mix(3, row(id));
  }
  Hash root(ValueId id) {
    Hash top = key(id);
    for (auto up = parents_.find(top); up != parents_.end(); up = parents_.find(top)) {
      if (const auto above = parents_.find(up->second); above != parents_.end())
        up->second = above->second;
      top = up->second;
    }
    return top;
  }

  const Side& side_;
  std::unordered_map<Hash, Hash> parents_;
  std::unordered_map<Hash, NodeId> writers_;
};

}  // namespace

bool RunOrder::may_do_anything(int side, const Node& node) const {
  return assumes_the_worst_ && node.kind == Node::Kind::operation && !node.is_implied &&
         node.subgraphs.empty() &&
         matching_.sides[side].operators.effects(node) == Effects::unknown;
}

bool RunOrder::writes(int side, const Node& node, std::size_t operand) const {
  return matching_.sides[side].operators.writes(node, operand) || may_do_anything(side, node);
}

RunOrder::Behaviour RunOrder::behaviour_of(int side, const Node& node, unsigned depth) {
  const Model& model = matching_.model(side);
  const Operators& operators = matching_.sides[side].operators;
  const auto writes_any = [&](const Node& some) {
    for (std::size_t i = 0; i < some.inputs.size(); ++i) {
      if (writes(side, some, i)) return true;
    }
    return false;
  };
  Behaviour all{.has_effect = operators.effects(node) == Effects::some && !writes_any(node),
                .is_random = operators.is_random(node) || may_do_anything(side, node)};
  for_each_input(node, [&](ValueId id) {
    all.holds_resource = all.holds_resource || model[id].type.kind == Type::Kind::opaque;
  });
  const auto add = [](Behaviour& sum, const Behaviour& more) {
    sum = {sum.writes_inside || more.writes_inside, sum.has_effect || more.has_effect,
           sum.is_random || more.is_random, sum.holds_resource || more.holds_resource};
  };
  for (const Subgraph& inner : node.subgraphs) {
    if (model[inner.graph].role == Graph::Role::payload || depth > kMaxNesting) continue;
    const auto [known, is_new] = behaviours_[side].try_emplace(inner.graph);
    for (const NodeId id : is_new ? model[inner.graph].nodes : std::span<const NodeId>()) {
      add(known->second, behaviour_of(side, model[id], depth + 1));
      add(known->second, {.writes_inside = writes_any(model[id])});
    }
    add(all, known->second);
  }
  // A subgraph may write a variable that it finds by name, which no operand shows.
  if (all.writes_inside && traits_of(model).keeps_state_in_resources) all.has_effect = true;
  return all;
}

// The nodes that each node must run after: the last write to each storage that it reads, the last
// change of a global mode, and, for an effect or a random draw, the previous one of its kind.
RunOrder::Predecessors RunOrder::predecessors(int side, GraphId graph) {
  const Side& own = matching_.sides[side];
  const Model& model = own.model;
  const bool keeps_state_in_resources = traits_of(model).keeps_state_in_resources;
  Storages storages(own);
  Predecessors found;
  std::set<NodeId> modes;
  NodeId last_effect = NodeId::none;
  NodeId last_draw = NodeId::none;
  for (const NodeId id : model[graph].nodes) {
    const Node& node = model[id];
    if (node.kind == Node::Kind::constant) continue;
    const Behaviour behaviour = behaviour_of(side, node, 0);
    const auto follow = [&](NodeId earlier) {
      if (earlier != NodeId::none && !node.is_implied) found[id].push_back(earlier);
    };
    // An effect that reads no data, such as entering autocast, may affect everything after it.
    bool is_mode = behaviour.has_effect;
    for_each_input(node, [&](ValueId value) {
      follow(storages.last_writer(value));
      is_mode = is_mode && (own.tensor_behind(value) != TensorId::none ||
                            modes.contains(model[value].producer));
    });
    // Where all state is in resources, such an effect matters only to the nodes that use one.
    if (!modes.empty() && (behaviour.holds_resource || !keeps_state_in_resources))
      follow(*modes.rbegin());
    if (behaviour.has_effect) follow(std::exchange(last_effect, id));
    if (behaviour.is_random) follow(std::exchange(last_draw, id));
    if (is_mode || (behaviour.writes_inside && behaviour.has_effect)) modes.insert(id);

    for (std::size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId value = node.inputs[i].value;
      if (value == ValueId::none) continue;
      if (writes(side, node, i)) storages.write(value, id);
      if (node.kind == Node::Kind::alias || own.operators.may_alias(node, i))
        storages.share_with_results(value, node);
    }
    // A branch may return a value from outside as it is.
    for (const ValueId value : node.captures) {
      if (own.operators.may_alias(node, 0)) storages.share_with_results(value, node);
    }
    if (behaviour.writes_inside)
      for_each_input(node, [&](ValueId value) { storages.write(value, id); });
  }
  return found;
}

std::vector<RunOrder::Finding> RunOrder::compare(GraphId a, GraphId b) {
  const FormatTraits& format = traits_of(matching_.model(0));
  if (format.is_pure_dataflow || traits_of(matching_.model(1)).is_pure_dataflow) return {};
  if (assumes_the_worst_ && format.custom_operators_are_pure) return {};
  std::array earlier{predecessors(0, a), predecessors(1, b)};
  if (earlier[0].empty() && earlier[1].empty()) return {};

  std::vector<Finding> findings;
  for (const NodeId id : matching_.model(0)[a].nodes) {
    const std::array nodes{id, matching_.partner_of(0, id)};
    if (nodes[1] == NodeId::none) continue;
    std::optional<Finding> finding;
    for (const int side : {0, 1}) {
      const std::vector<NodeId>& others = earlier[1 - side][nodes[1 - side]];
      for (const NodeId before : earlier[side][nodes[side]]) {
        const NodeId partner = matching_.partner_of(side, before);
        if (partner == NodeId::none || std::ranges::count(others, partner) != 0) continue;
        const bool has_moved = partner > nodes[1 - side];
        if (finding && (finding->has_moved || !has_moved)) continue;
        using Relation = Order::Relation;
        std::array<Order, 2> orders;
        orders[side] = {has_moved ? Relation::after : Relation::dependent, before};
        orders[1 - side] = {has_moved ? Relation::before : Relation::independent, partner};
        finding = Finding{id, orders, has_moved};
      }
    }
    if (finding) findings.push_back(*finding);
  }
  return findings;
}

}  // namespace irlens::diffing
