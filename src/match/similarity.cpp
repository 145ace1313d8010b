// A weighted sum of the features and matched neighbours that two nodes share; see scores.h.
#include "match/similarity.h"

#include <algorithm>

#include "match/scores.h"

namespace irlens::matching {
namespace {

// Only this many operands, results and users of a node are looked at, which bounds the time.
constexpr std::size_t kMaxNeighbours = 16;

int points_for(scores::OptionalFeature feature, Hash a, Hash b) {
  if (a == 0 || b == 0) return 0;
  return a == b ? feature.if_equal : feature.if_different;
}

int score_of(const Features& a, const Features& b) {
  int score = (a.settings == b.settings ? scores::kSameSettings : 0) +
              points_for(scores::kResultTypes, a.types, b.types) +
              points_for(scores::kWeightName, a.weight_name, b.weight_name) +
              points_for(scores::kRawWeightName, a.raw_weight_name, b.raw_weight_name) +
              points_for(scores::kSourceLocation, a.source_location, b.source_location);
  for (std::size_t reach = kOneStep; reach <= kAllSteps; ++reach) {
    if (a.upstream[reach] == b.upstream[reach]) score += scores::kSameNeighbourhood;
    if (a.downstream[reach] == b.downstream[reach]) score += scores::kSameNeighbourhood;
  }
  return score;
}

template <class T>
std::span<const T> first_few(std::span<const T> items) {
  return items.first(std::min(items.size(), kMaxNeighbours));
}

// Counts a node's matched users: `shared` if the user's partner reads the other node, else `own`.
struct Users {
  Users(const Matching& matching, int side, const Node& node, const Node& other) {
    const auto reads_other = [&](NodeId partner) {
      return std::ranges::any_of(first_few(other.outputs), [&](ValueId result) {
        return result != ValueId::none &&
               std::ranges::binary_search(matching.model(1 - side).users(result), partner);
      });
    };
    for (const ValueId result : first_few(node.outputs)) {
      if (result == ValueId::none) continue;
      for (const NodeId user : first_few(matching.model(side).users(result))) {
        if (matching.is_free(side, user)) continue;
        ++(std::ranges::any_of(matching.groups[matching.group_of(side, user)].nodes[1 - side],
                               reads_other)
               ? shared
               : own);
      }
    }
  }

  int shared = 0;
  int own = 0;
};

// Follows first operands through a few free nodes, and identifies the matched group or input that
// they lead to. Gives 0 if there is none, or if it is the node's own operand, which counts anyway.
Hash matched_ancestor(const Matching& matching, int side, const Node* node) {
  constexpr int kMaxSteps = 6;
  const auto is_data = [&](const Operand& operand) {
    return operand.value != ValueId::none &&
           matching.sides[side].tensor_behind(operand.value) == TensorId::none;
  };
  for (int step = 0; step < kMaxSteps; ++step) {
    const auto first = std::ranges::find_if(node->inputs, is_data);
    if (first == node->inputs.end()) break;
    const NodeId producer = matching.model(side)[first->value].producer;
    if (!matching.is_free(side, producer))
      return step == 0 ? 0 : matching.source_of(side, first->value) + 1;
    node = &matching.model(side)[producer];
  }
  return 0;
}

// A small set of the numbers that Matching::source_of gives.
class Neighbours {
 public:
  void add(std::uint64_t source) {
    if (source != kUnmatched && size_ < kMaxNeighbours && !contains(source))
      items_[size_++] = source;
  }
  bool contains(std::uint64_t source) const {
    return std::count(items_.begin(), items_.begin() + size_, source) != 0;
  }
  int size() const { return static_cast<int>(size_); }
  int shared_with(const Neighbours& other) const {
    return static_cast<int>(std::count_if(items_.begin(), items_.begin() + size_,
                                          [&](auto item) { return other.contains(item); }));
  }

 private:
  std::array<std::uint64_t, kMaxNeighbours> items_{};
  std::size_t size_ = 0;
};

}  // namespace

Relation relation_of(const Features& a, const Features& b) {
  if (a.op == b.op) return Relation::same_operator;
  if (a.family == b.family) return Relation::same_family;
  const bool is_specific = does_the_work(a.kind) && a.kind != OperatorKind::other;
  return a.kind == b.kind && is_specific ? Relation::same_kind : Relation::unrelated;
}

Similarity::Similarity(const Matching& matching, NodeId a, NodeId b)
    : relation(relation_of(matching.sides[0][a], matching.sides[1][b])) {
  std::array<Neighbours, 2> operands;
  const std::array<const Node*, 2> nodes{&matching.model(0)[a], &matching.model(1)[b]};
  for (const int side : {0, 1}) {
    for (const Operand& operand : first_few(nodes[side]->inputs))
      operands[side].add(matching.source_of(side, operand.value));
  }
  const std::array users{Users(matching, 0, *nodes[0], *nodes[1]),
                         Users(matching, 1, *nodes[1], *nodes[0])};
  shared_operands = operands[0].shared_with(operands[1]);
  shared_users = std::max(users[0].shared, users[1].shared);
  conflicts = std::min(operands[0].size(), operands[1].size()) - shared_operands +
              std::min(users[0].own, users[1].own);
  const int unshared =
      operands[0].size() + operands[1].size() - 2 * shared_operands + users[0].own + users[1].own;

  constexpr int kByRelation[] = {0, scores::kSameKind, scores::kSameFamily, scores::kSameOperator};
  score = kByRelation[row(relation)] + score_of(matching.sides[0][a], matching.sides[1][b]) +
          points_for(scores::kMatchedAncestor, matched_ancestor(matching, 0, nodes[0]),
                     matched_ancestor(matching, 1, nodes[1])) +
          scores::kSharedNeighbour.times(shared_operands + shared_users) +
          scores::kUnsharedNeighbour.times(unshared) + scores::kConflict.times(conflicts);
  if (nodes[0]->inputs.size() == nodes[1]->inputs.size()) score += scores::kSameOperandCount;
  if (!nodes[0]->name.empty() && nodes[0]->name == nodes[1]->name) score += scores::kSameName;
}

}  // namespace irlens::matching
