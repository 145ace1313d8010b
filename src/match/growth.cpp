#include "match/growth.h"

#include <algorithm>
#include <unordered_map>

#include "base/progress.h"
#include "match/fused_bodies.h"
#include "model/dataflow.h"

namespace irlens::matching {
namespace {

constexpr std::size_t kMostCombinations = 64;
constexpr std::size_t kMostSkipped = 3;

// Nothing was edited near either of them.
bool are_alike_all_round(const Features& a, const Features& b) {
  return a.above[2] == b.above[2] && a.below[2] == b.below[2] && a.settings == b.settings &&
         a.weight == b.weight && (a.place == b.place || a.place == 0 || b.place == 0);
}

}  // namespace

// Most proposals are overtaken while they wait, and would make the heap outgrow the cache.
void Growth::push(const Proposal& proposal) {
  constexpr std::size_t kSmallHeap = 1024;
  if (proposals_.size() > (2 * size_after_sweep_) + kSmallHeap) {
    std::erase_if(proposals_, [&](const Proposal& p) {
      return !matching_.is_free(0, p.a) || !matching_.is_free(1, p.b);
    });
    std::ranges::make_heap(proposals_, std::less());
    size_after_sweep_ = proposals_.size();
  }
  proposals_.push_back(proposal);
  std::ranges::push_heap(proposals_, std::less());
}

void Growth::propose(NodeId a, NodeId b, Tier tier, std::string_view found_by, int bonus) {
  if (!is_free(0, a) || !is_free(1, b)) return;
  if (!matching_.may_meet(a, b) && found_by != "origin") return;
  const Likeness likeness(matching_, a, b);
  if (matching_.sides[0].is_constant(a) != matching_.sides[1].is_constant(b)) return;
  if (likeness.kinship == Kinship::none && found_by == "structure") {
    const std::uint64_t sizes[] = {matching_.sides[0][a].size, matching_.sides[1][b].size};
    if (sizes[0] != sizes[1] && sizes[0] != 0 && sizes[1] != 0) return;
    // With the same neighbours on both sides, it hardly matters what stands between them.
    tier = likeness.shared_operands > 0 && likeness.shared_users > 0 && body_allows(matching_, a, b)
               ? Tier::likely
               : Tier::replaced;
    found_by = "position";
  } else if (likeness.kinship == Kinship::kind) {
    tier = std::max(tier, Tier::likely);
  }
  push({tier, likeness.score + bonus, a, b, bonus, found_by});
}

// The unmatched nodes above a value, nearest first, along first operands.
std::vector<NodeId> Growth::ancestry(int side, ValueId value) const {
  const Model& model = matching_.model(side);
  std::vector<NodeId> line;
  while (value != ValueId::none && is_free(side, model[value].producer) &&
         line.size() <= kMostSkipped) {
    const Node& node = model[line.emplace_back(model[value].producer)];
    const auto data = std::ranges::find_if(node.inputs, [&](const Operand& operand) {
      return matching_.sides[side].tensor_behind(operand.value) == TensorId::none;
    });
    value = data == node.inputs.end() ? ValueId::none : data->value;
  }
  return line;
}

void Growth::propose_producers(ValueId a, ValueId b, int bonus) {
  if (a == ValueId::none || b == ValueId::none) return;
  const NodeId first = matching_.model(0)[a].producer;
  const NodeId second = matching_.model(1)[b].producer;
  if (!is_free(0, first) || !is_free(1, second)) return;
  const bool is_plain = are_alike_all_round(matching_.sides[0][first], matching_.sides[1][second]);
  propose(first, second, is_plain ? Tier::sure : Tier::likely, "structure", bonus);
  if (is_plain) return;
  // Something may have been put in or taken out just above, and more likely little than much.
  const std::vector<NodeId> older = ancestry(0, a);
  const std::vector<NodeId> newer = ancestry(1, b);
  const auto are_kin = [&](std::size_t i, std::size_t k) {
    return kinship_of(matching_.sides[0][older[i]], matching_.sides[1][newer[k]]) != Kinship::none;
  };
  std::array<std::array<bool, kMostSkipped + 1>, 2> has_nearer_kin{};
  for (std::size_t i = 0; i < older.size(); ++i) {
    for (std::size_t k = 0; k < newer.size(); ++k) {
      if (!are_kin(i, k) || has_nearer_kin[0][i] || has_nearer_kin[1][k]) continue;
      has_nearer_kin[0][i] = has_nearer_kin[1][k] = true;
      if (i + k > 0 && (i == 0 || k == 0 || !are_kin(0, 0)))
        propose(older[i], newer[k], Tier::likely, "structure",
                bonus + 2 - static_cast<int>(3 * std::max(i, k) + 2 * std::min(i, k)));
    }
  }
}

// Two that are each other's only best choice go first. Among many, only those that are alike all
// round are tried, in the order of their files.
void Growth::propose_all(const Lists& lists, int bonus) {
  const std::size_t width = lists[1].size();
  if (const std::size_t count = lists[0].size() * width; count <= kMostCombinations) {
    std::array<int, kMostCombinations> scores{};
    for (std::size_t i = 0; i < count && count > 1; ++i)
      scores[i] = Likeness(matching_, lists[0][i / width], lists[1][i % width]).score;
    for (std::size_t i = 0; i < count; ++i) {
      bool is_best = true;
      for (std::size_t k = 0; k < count; ++k) {
        if (k != i && (k / width == i / width || k % width == i % width) && scores[k] >= scores[i])
          is_best = false;
      }
      const NodeId a = lists[0][i / width];
      const NodeId b = lists[1][i % width];
      const bool is_plain = are_alike_all_round(matching_.sides[0][a], matching_.sides[1][b]);
      propose(a, b,
              !is_best   ? Tier::open
              : is_plain ? Tier::sure
                         : Tier::likely,
              "structure", bonus);
    }
    return;
  }
  for (const std::size_t reach : {3, 1}) {
    std::unordered_map<Hash, std::pair<std::size_t, std::vector<NodeId>>> alike;
    const auto key = [&](int side, NodeId id) {
      return matching_.sides[side][id].below[reach] * 31 + matching_.sides[side][id].above[reach];
    };
    for (const NodeId b : lists[1]) alike[key(1, b)].second.push_back(b);
    for (const NodeId a : lists[0]) {
      auto& [next, partners] = alike[key(0, a)];
      if (next < partners.size()) propose(a, partners[next++], Tier::open, "structure", bonus);
    }
  }
}

void Growth::propose_users(std::span<const ValueId> a, std::span<const ValueId> b) {
  Lists users;
  for (const int side : {0, 1}) {
    for (const ValueId value : side == 0 ? a : b) {
      if (value == ValueId::none) continue;
      std::ranges::copy_if(matching_.model(side).users(value), std::back_inserter(users[side]),
                           [&](NodeId user) { return is_free(side, user); });
    }
  }
  propose_all(users, 0);
}

// A value has one producer and any number of users, so growing upward is the surer way.
void Growth::propose_around(std::uint32_t number) {
  const Group& group = matching_.groups[number];
  std::array<std::vector<ValueId>, 2> operands;
  std::array<std::vector<ValueId>, 2> results;
  Lists producers;
  for (const int side : {0, 1}) {
    const Model& model = matching_.model(side);
    std::vector<NodeId> members = group.nodes[side];
    std::ranges::sort(members);
    for (const NodeId id : members) {
      for_each_input(model[id], [&](ValueId value) {
        if (model[value].producer != NodeId::none &&
            matching_.group_of(side, model[value].producer) == number)
          return;
        operands[side].push_back(value);
        if (is_free(side, model[value].producer)) producers[side].push_back(model[value].producer);
      });
      results[side].insert(results[side].end(), model[id].outputs.begin(), model[id].outputs.end());
    }
  }
  const bool is_simple = group.nodes[0].size() == 1 && group.nodes[1].size() == 1;
  const bool is_plain = is_simple && matching_.sides[0][group.nodes[0][0]].above[2] ==
                                         matching_.sides[1][group.nodes[1][0]].above[2];
  // A fusion has the operands of its first part in front.
  const bool is_shifted =
      operands[0].size() != operands[1].size() &&
      matching_.sides[0][group.nodes[0][0]].op != matching_.sides[1][group.nodes[1][0]].op;
  for (std::size_t i = 0; i < std::min(operands[0].size(), operands[1].size()); ++i) {
    propose_producers(operands[0][i], operands[1][i], is_shifted ? 1 : 3);
    if (is_shifted) propose_producers(operands[0].rbegin()[i], operands[1].rbegin()[i], 2);
  }
  if (!is_plain && producers[0].size() * producers[1].size() > (operands[0].size() == 1 ? 1 : 0))
    propose_all(producers, -1);
  if (is_simple && results[0].size() == results[1].size()) {
    for (std::size_t i = 0; i < results[0].size(); ++i)
      propose_users({&results[0][i], 1}, {&results[1][i], 1});
  } else {
    propose_users(results[0], results[1]);
  }
}

void Growth::grow(Tier last) {
  while (!proposals_.empty() && proposals_.front().tier <= last) {
    checkpoint();
    std::ranges::pop_heap(proposals_, std::less());
    Proposal best = proposals_.back();
    proposals_.pop_back();
    if (!is_free(0, best.a) || !is_free(1, best.b)) continue;
    const Likeness likeness(matching_, best.a, best.b);
    const bool is_in_doubt = likeness.conflicts > 0 && best.found_by == "structure";
    if (likeness.score + best.bonus < best.score || (best.tier == Tier::sure && is_in_doubt)) {
      best.score = likeness.score + best.bonus;
      if (is_in_doubt) best.tier = std::max(best.tier, Tier::likely);
      push(best);
      continue;
    }
    // A neighbour in common does not outweigh others that rule it out.
    const int shared = likeness.shared_operands + likeness.shared_users;
    if (best.found_by == "position" ? likeness.conflicts > 0
                                    : likeness.conflicts > shared && best.score < 16)
      continue;
    const std::uint32_t group = matching_.add_group(best.found_by);
    matching_.join(group, 0, best.a);
    matching_.join(group, 1, best.b);
    if (likeness.kinship != Kinship::same) absorb_weight_readers(matching_, group);
    absorb_activation(matching_, group);
    propose_around(group);
  }
}

}  // namespace irlens::matching
