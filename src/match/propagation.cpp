// Greedy best-first propagation with lazy re-scoring: the best candidate is scored again when it
// leaves the heap, and goes back in if it has become worse. Unchanged parts of the graphs are
// matched first, so the nodes around an edit are decided when their rivals are already taken.
#include "match/propagation.h"

#include <algorithm>
#include <unordered_map>

#include "base/progress.h"
#include "match/fused_bodies.h"
#include "match/fusion.h"
#include "match/scores.h"
#include "model/dataflow.h"

namespace irlens::matching {
namespace {

// Two lists of nodes are compared pair by pair if that makes at most this many pairs.
constexpr std::size_t kMaxCombinations = 64;
// How many inserted or removed nodes in a row the search for a producer can pass.
constexpr std::size_t kMaxSkipped = 3;

// Whether the two nodes look the same, and so does everything within four steps of them.
bool are_unchanged(const Features& a, const Features& b) {
  return a.upstream[kFourSteps] == b.upstream[kFourSteps] &&
         a.downstream[kFourSteps] == b.downstream[kFourSteps] && a.settings == b.settings &&
         a.weight_name == b.weight_name &&
         (a.source_location == b.source_location || a.source_location == 0 ||
          b.source_location == 0);
}

}  // namespace

// Most candidates lose a node to a better one while they wait. Sweeping those out keeps the heap
// small enough for the processor's cache.
void Propagation::push(const Proposal& proposal) {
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

void Propagation::propose(NodeId a, NodeId b, Tier tier, Evidence found_by, int bonus) {
  if (!is_free(0, a) || !is_free(1, b)) return;
  if (!matching_.regions_allow(a, b) && found_by != Evidence::origin) return;
  const Similarity similarity(matching_, a, b);
  if (matching_.sides[0].is_constant(a) != matching_.sides[1].is_constant(b)) return;
  if (similarity.relation == Relation::unrelated && found_by == Evidence::structure) {
    const std::uint64_t sizes[] = {matching_.sides[0][a].element_count,
                                   matching_.sides[1][b].element_count};
    if (sizes[0] != sizes[1] && sizes[0] != 0 && sizes[1] != 0) return;
    // Unrelated operators are still a likely pair if both an operand and a user agree.
    tier = similarity.shared_operands > 0 && similarity.shared_users > 0 &&
                   body_allows(matching_, a, b)
               ? Tier::likely
               : Tier::replaced;
    found_by = Evidence::position;
  } else if (similarity.relation == Relation::same_kind) {
    tier = std::max(tier, Tier::likely);
  }
  push({tier, similarity.score + bonus, a, b, bonus, found_by});
}

// The chain of free nodes that leads to a value along first non-constant operands, nearest first.
std::vector<NodeId> Propagation::free_ancestors(int side, ValueId value) const {
  const Model& model = matching_.model(side);
  std::vector<NodeId> line;
  while (value != ValueId::none && is_free(side, model[value].producer) &&
         line.size() <= kMaxSkipped) {
    const Node& node = model[line.emplace_back(model[value].producer)];
    const auto data = std::ranges::find_if(node.inputs, [&](const Operand& operand) {
      return matching_.sides[side].tensor_behind(operand.value) == TensorId::none;
    });
    value = data == node.inputs.end() ? ValueId::none : data->value;
  }
  return line;
}

void Propagation::propose_producers(ValueId a, ValueId b, int bonus) {
  if (a == ValueId::none || b == ValueId::none) return;
  const NodeId first = matching_.model(0)[a].producer;
  const NodeId second = matching_.model(1)[b].producer;
  if (!is_free(0, first) || !is_free(1, second)) return;
  const bool is_unchanged = are_unchanged(matching_.sides[0][first], matching_.sides[1][second]);
  propose(first, second, is_unchanged ? Tier::sure : Tier::likely, Evidence::structure, bonus);
  if (is_unchanged) return;
  // Nodes may have been inserted or removed just upstream, so their ancestors are proposed too.
  const std::vector<NodeId> older = free_ancestors(0, a);
  const std::vector<NodeId> newer = free_ancestors(1, b);
  const auto are_related = [&](std::size_t i, std::size_t k) {
    return relation_of(matching_.sides[0][older[i]], matching_.sides[1][newer[k]]) !=
           Relation::unrelated;
  };
  std::array<std::array<bool, kMaxSkipped + 1>, 2> has_nearer_relative{};
  for (std::size_t i = 0; i < older.size(); ++i) {
    for (std::size_t k = 0; k < newer.size(); ++k) {
      if (!are_related(i, k) || has_nearer_relative[0][i] || has_nearer_relative[1][k]) continue;
      has_nearer_relative[0][i] = has_nearer_relative[1][k] = true;
      if (i + k > 0 && (i == 0 || k == 0 || !are_related(0, 0)))
        propose(older[i], newer[k], Tier::likely, Evidence::structure,
                bonus + scores::for_skipping(i, k));
    }
  }
}

// In short lists every pair is proposed, and mutual best matches get an earlier tier. In long lists
// only nodes with equal neighbourhood hashes are proposed, in file order.
void Propagation::propose_all(const Lists& lists, int bonus) {
  const std::size_t width = lists[1].size();
  if (const std::size_t count = lists[0].size() * width; count <= kMaxCombinations) {
    std::array<int, kMaxCombinations> scores{};
    for (std::size_t i = 0; i < count && count > 1; ++i)
      scores[i] = Similarity(matching_, lists[0][i / width], lists[1][i % width]).score;
    for (std::size_t i = 0; i < count; ++i) {
      bool is_best = true;
      for (std::size_t k = 0; k < count; ++k) {
        if (k != i && (k / width == i / width || k % width == i % width) && scores[k] >= scores[i])
          is_best = false;
      }
      const NodeId a = lists[0][i / width];
      const NodeId b = lists[1][i % width];
      const bool is_unchanged = are_unchanged(matching_.sides[0][a], matching_.sides[1][b]);
      propose(a, b,
              !is_best       ? Tier::ambiguous
              : is_unchanged ? Tier::sure
                             : Tier::likely,
              Evidence::structure, bonus);
    }
    return;
  }
  for (const std::size_t reach : {kAllSteps, kTwoSteps}) {
    std::unordered_map<Hash, std::pair<std::size_t, std::vector<NodeId>>> alike;
    const auto key = [&](int side, NodeId id) {
      return combine(matching_.sides[side][id].downstream[reach],
                     matching_.sides[side][id].upstream[reach]);
    };
    for (const NodeId b : lists[1]) alike[key(1, b)].second.push_back(b);
    for (const NodeId a : lists[0]) {
      auto& [next, partners] = alike[key(0, a)];
      if (next < partners.size())
        propose(a, partners[next++], Tier::ambiguous, Evidence::structure, bonus);
    }
  }
}

void Propagation::propose_users(std::span<const ValueId> a, std::span<const ValueId> b) {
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

// A value has one producer but any number of users, so only producers get a bonus for position.
void Propagation::propose_around(std::uint32_t number) {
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
  const bool is_unchanged =
      group.is_one_to_one() && matching_.sides[0][group.nodes[0][0]].upstream[kFourSteps] ==
                                   matching_.sides[1][group.nodes[1][0]].upstream[kFourSteps];
  // A fusion lists the operands of its first part first, and those of its last part last.
  const bool is_shifted =
      operands[0].size() != operands[1].size() &&
      matching_.sides[0][group.nodes[0][0]].op != matching_.sides[1][group.nodes[1][0]].op;
  for (std::size_t i = 0; i < std::min(operands[0].size(), operands[1].size()); ++i) {
    propose_producers(operands[0][i], operands[1][i],
                      is_shifted ? scores::kSamePositionFromStart : scores::kSameOperandPosition);
    if (is_shifted)
      propose_producers(operands[0].rbegin()[i], operands[1].rbegin()[i],
                        scores::kSamePositionFromEnd);
  }
  if (!is_unchanged &&
      producers[0].size() * producers[1].size() > (operands[0].size() == 1 ? 1 : 0))
    propose_all(producers, scores::kAnyOperandPosition);
  if (group.is_one_to_one() && results[0].size() == results[1].size()) {
    for (std::size_t i = 0; i < results[0].size(); ++i)
      propose_users({&results[0][i], 1}, {&results[1][i], 1});
  } else {
    propose_users(results[0], results[1]);
  }
}

void Propagation::run(Tier last) {
  while (!proposals_.empty() && proposals_.front().tier <= last) {
    checkpoint();
    std::ranges::pop_heap(proposals_, std::less());
    Proposal best = proposals_.back();
    proposals_.pop_back();
    if (!is_free(0, best.a) || !is_free(1, best.b)) continue;
    const Similarity similarity(matching_, best.a, best.b);
    const bool is_in_doubt = similarity.conflicts > 0 && best.found_by == Evidence::structure;
    if (similarity.score + best.bonus < best.score || (best.tier == Tier::sure && is_in_doubt)) {
      best.score = similarity.score + best.bonus;
      if (is_in_doubt) best.tier = std::max(best.tier, Tier::likely);
      push(best);
      continue;
    }
    // Drops a candidate that its matched neighbours contradict.
    const int shared = similarity.shared_operands + similarity.shared_users;
    if (best.found_by == Evidence::position
            ? similarity.conflicts > 0
            : similarity.conflicts > shared && best.score < scores::kOutweighsConflicts)
      continue;
    const std::uint32_t group = matching_.add_group(best.found_by);
    matching_.join(group, 0, best.a);
    matching_.join(group, 1, best.b);
    if (similarity.relation != Relation::same_operator) absorb_weight_readers(matching_, group);
    absorb_activation(matching_, group);
    propose_around(group);
  }
}

}  // namespace irlens::matching
