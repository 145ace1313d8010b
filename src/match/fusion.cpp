// Greedy region growing: a group takes in one free neighbour at a time, on the side that is not
// fused.
#include "match/fusion.h"

#include <algorithm>

#include "dialects/format_traits.h"
#include "dialects/fusions.h"
#include "match/fused_bodies.h"
#include "model/dataflow.h"
#include "model/storage.h"

namespace irlens::matching {
namespace {

bool reads_weight(const Model& model, NodeId id, std::string_view name) {
  return std::ranges::any_of(model[id].inputs, [&](const Operand& operand) {
    return operand.value != ValueId::none && model[operand.value].kind == Value::Kind::weight &&
           model[operand.value].name == name;
  });
}

bool has_fused_activation(const Model& model, const Node& node) {
  const std::optional<Activation> activation = fused_activation_of(model, node);
  return activation && !activation->name.empty();
}

// Whether the fused node reads a weight of `part` that no node of the group accounts for yet.
bool brings_weight(const Matching& matching, const Group& group, int side, NodeId part) {
  const Model& model = matching.model(side);
  return std::ranges::any_of(model[part].inputs, [&](const Operand& operand) {
    if (operand.value == ValueId::none || model[operand.value].kind != Value::Kind::weight)
      return false;
    const std::string_view name = model[operand.value].name;
    return !is_generated_name(name) &&
           reads_weight(matching.model(1 - side), group.nodes[1 - side][0], name) &&
           std::ranges::none_of(group.nodes[side],
                                [&](NodeId id) { return reads_weight(model, id, name); });
  });
}

class FusionExtender {
 public:
  FusionExtender(Matching& matching, Propagation& propagation)
      : matching_(matching), propagation_(propagation) {}

  /// Adds one free node to `side`, the side that is not fused. Returns false if none fits.
  bool extend(std::uint32_t group, int side, bool downstream);

 private:
  bool looks_fused(const Group& group, int side) const;
  bool is_inside(std::uint32_t group, int side, NodeId id) const {
    return matching_.group_of(side, id) == group;
  }
  bool feeds_only(std::uint32_t group, int side, NodeId id) const;
  bool reads_only(std::uint32_t group, int side, NodeId id) const;
  bool is_output(int side, NodeId id) const;
  NodeId next_downstream(std::uint32_t group, int side) const;
  NodeId next_upstream(std::uint32_t group, int side) const;

  Matching& matching_;
  Propagation& propagation_;
};

// Whether the single node on the other side shows a sign of being a fusion: another operator, more
// operands, an activation or a new attribute. Without one, a Relu next to a Conv was just removed.
bool FusionExtender::looks_fused(const Group& group, int side) const {
  if (group.nodes[1 - side].size() != 1) return false;
  const NodeId one = group.nodes[1 - side][0];
  const NodeId first = group.nodes[side][0];
  const Node& fused = matching_.model(1 - side)[one];
  const Node& part = matching_.model(side)[first];
  const Features& features = matching_.sides[1 - side][one];
  const bool has_activation = has_fused_activation(matching_.model(1 - side), fused);
  if ((!features.can_be_fusion && !has_activation) || fused.is_implied) return false;
  if (features.op != matching_.sides[side][first].op) {
    // Between two formats, a different name alone is no such sign.
    const bool is_renamed = !have_same_format(matching_.model(0), matching_.model(1)) &&
                            features.kind == matching_.sides[side][first].kind;
    if (!is_renamed) return true;
  }
  const auto count_operands = [](const Node& node) {
    return std::ranges::count_if(node.inputs,
                                 [](const Operand& o) { return o.value != ValueId::none; });
  };
  const auto is_new_setting = [&](const Attribute& entry) {
    return std::ranges::count(part.attributes, entry.name, &Attribute::name) == 0 &&
           !matching_.sides[side].operators.is_default(part, entry);
  };
  return count_operands(fused) > count_operands(part) ||
         (group.nodes[side].size() == 1 && has_activation &&
          !has_fused_activation(matching_.model(side), part)) ||
         (features.op == matching_.sides[side][first].op &&
          std::ranges::any_of(fused.attributes, is_new_setting));
}

bool FusionExtender::is_output(int side, NodeId id) const {
  const Model& model = matching_.model(side);
  return std::ranges::any_of(model[model[id].graph].outputs,
                             [&](const Port& port) { return model[port.value].producer == id; });
}

// Whether nothing but the group reads its results.
bool FusionExtender::feeds_only(std::uint32_t group, int side, NodeId id) const {
  bool ends = true;
  for_each_user(matching_.model(side), id,
                [&](NodeId user) { ends = ends && is_inside(group, side, user); });
  return ends && !is_output(side, id);
}

// Whether it reads nothing but constants and the group's results.
bool FusionExtender::reads_only(std::uint32_t group, int side, NodeId id) const {
  bool starts = true;
  for_each_input(matching_.model(side)[id], [&](ValueId value) {
    const NodeId producer = matching_.model(side)[value].producer;
    starts = starts && (matching_.sides[side].tensor_behind(value) != TensorId::none ||
                        (producer != NodeId::none && is_inside(group, side, producer)));
  });
  return starts;
}

// A user of a group member whose users are all free. If there are several, as in a decomposed Gelu,
// it must read nothing from outside the group.
NodeId FusionExtender::next_downstream(std::uint32_t group, int side) const {
  const Model& model = matching_.model(side);
  for (const NodeId member : matching_.groups[group].nodes[side]) {
    std::vector<NodeId> users;
    for_each_user(model, member, [&](NodeId user) {
      if (!is_inside(group, side, user) && (users.empty() || users.back() != user))
        users.push_back(user);
    });
    if (users.empty() ||
        !std::ranges::all_of(users,
                             [&](NodeId user) { return propagation_.is_free(side, user); }) ||
        is_output(side, member))
      continue;
    const auto next = std::ranges::find_if(
        users, [&](NodeId user) { return users.size() == 1 || reads_only(group, side, user); });
    if (next != users.end()) return *next;
  }
  return NodeId::none;
}

NodeId FusionExtender::next_upstream(std::uint32_t group, int side) const {
  const Model& model = matching_.model(side);
  const std::vector<NodeId>& members = matching_.groups[group].nodes[side];
  // A fusion that was found from a region already has all its nodes except constants.
  const bool is_complete =
      matching_.groups[group].found_by == Evidence::value && members.size() > 1;
  NodeId next = NodeId::none;
  for (const NodeId member : members) {
    for_each_producer(model, member, [&](NodeId producer) {
      if (next != NodeId::none || !propagation_.is_free(side, producer) ||
          !feeds_only(group, side, producer))
        return;
      if (matching_.sides[side].is_constant(producer) ? members.size() > 1 : !is_complete)
        next = producer;
    });
  }
  return next;
}

bool FusionExtender::extend(std::uint32_t group, int side, bool downstream) {
  constexpr std::size_t kMaxMembers = 4096;
  const Group& known = matching_.groups[group];
  if (known.nodes[side].size() >= kMaxMembers || !looks_fused(known, side)) return false;
  const NodeId next = downstream ? next_downstream(group, side) : next_upstream(group, side);
  const NodeId fused = known.nodes[1 - side][0];
  const auto [a, b] = side == 0 ? std::pair(next, fused) : std::pair(fused, next);
  if (next == NodeId::none || !matching_.regions_allow(a, b) || !body_allows(matching_, a, b))
    return false;
  matching_.join(group, side, next);
  propagation_.propose_around(group);
  propagation_.run(Propagation::Tier::ambiguous);
  return true;
}

}  // namespace

void absorb_weight_readers(Matching& matching, std::uint32_t number) {
  const Group& group = matching.groups[number];
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    while (group.nodes[1 - side].size() == 1 &&
           matching.sides[1 - side][group.nodes[1 - side][0]].can_be_fusion) {
      const Node& last = model[group.nodes[side].back()];
      if (last.outputs.size() != 1 || last.outputs[0] == ValueId::none) break;
      const auto users = model.users(last.outputs[0]);
      if (users.size() != 1 || !matching.is_free(side, users[0]) ||
          model[users[0]].graph != last.graph || !brings_weight(matching, group, side, users[0]))
        break;
      matching.join(number, side, users[0]);
    }
  }
}

void absorb_activation(Matching& matching, std::uint32_t number) {
  // How many nodes, such as a bias and a batch norm, may come before the activation.
  constexpr std::size_t kMaxBetween = 3;
  const Group& group = matching.groups[number];
  const auto only_user = [&](int side, NodeId id) {
    const Model& model = matching.model(side);
    const auto results = model[id].outputs;
    const bool has_one = results.size() == 1 && results[0] != ValueId::none &&
                         model.users(results[0]).size() == 1 &&
                         !Storage::is_returned(model, results[0]);
    return has_one ? model.users(results[0])[0] : NodeId::none;
  };
  if (matching.sides[0][group.nodes[0][0]].settings ==
      matching.sides[1][group.nodes[1][0]].settings)
    return;
  for (const int side : {0, 1}) {
    const Side& plain = matching.sides[side];
    const NodeId fused = group.nodes[1 - side][0];
    if (group.nodes[1 - side].size() != 1 ||
        matching.sides[1 - side][fused].kind == OperatorKind::activation ||
        !has_fused_activation(matching.model(1 - side), matching.model(1 - side)[fused]) ||
        has_fused_activation(plain.model, plain.model[group.nodes[side][0]]))
      continue;
    std::vector<NodeId> line;
    for (NodeId next = only_user(side, group.nodes[side].back());
         matching.is_free(side, next) && line.size() <= kMaxBetween &&
         plain.model[next].graph == plain.model[group.nodes[side][0]].graph;
         next = only_user(side, next)) {
      line.push_back(next);
      // An operator that still follows the fused node was not fused into it.
      const NodeId after = only_user(1 - side, fused);
      if (after != NodeId::none && matching.sides[1 - side][after].family == plain[next].family &&
          (plain[next].kind == OperatorKind::activation || line.size() > 1))
        break;
      if (plain[next].kind == OperatorKind::activation) {
        for (const NodeId id : line) matching.join(number, side, id);
        return;
      }
      const std::string_view canonical = plain.operators.canonical(plain.model[next]);
      if (canonical != "add" && canonical != "mul" && canonical != "batch_norm") break;
    }
  }
}

// Compilers mostly fuse a node with those that follow it, so all groups extend downstream first.
void absorb_neighbours(Matching& matching, Propagation& propagation, std::uint32_t first_group) {
  // A group is enclosed if it has no free neighbour.
  std::vector<bool> is_enclosed(matching.groups.size() - first_group, true);
  for (const int side : {0, 1}) {
    const auto mark = [&](NodeId neighbour) {
      const std::size_t place = matching.group_of(side, neighbour) - first_group;
      if (place < is_enclosed.size()) is_enclosed[place] = false;
    };
    for (const NodeId id : propagation.nodes(side)) {
      if (!matching.is_free(side, id)) continue;
      for_each_producer(matching.model(side), id, mark);
      for_each_user(matching.model(side), id, mark);
    }
  }
  FusionExtender extender(matching, propagation);
  for (const bool downstream : {true, false}) {
    for (std::uint32_t group = first_group; group < matching.groups.size(); ++group) {
      if (group - first_group < is_enclosed.size() && is_enclosed[group - first_group]) continue;
      for (const int side : {0, 1}) {
        while (extender.extend(group, side, true) ||
               (!downstream && extender.extend(group, side, false))) {
        }
      }
    }
  }
}

}  // namespace irlens::matching
