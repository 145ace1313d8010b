#include "match/likeness.h"

#include <algorithm>

namespace irlens::matching {
namespace {

// Past this many, more neighbours say nothing new and only take time.
constexpr std::size_t kMostNeighbours = 16;

// For what a node may lack: nothing unless both have it.
int weigh(Hash a, Hash b, int if_same, int if_different) {
  if (a == 0 || b == 0) return 0;
  return a == b ? if_same : if_different;
}

int score_of(const Features& a, const Features& b) {
  int score = (a.settings == b.settings ? 3 : 0) + weigh(a.types, b.types, 2, -1) +
              weigh(a.weight, b.weight, 12, -4) +
              weigh(a.numbered_weight, b.numbered_weight, 6, -1) + weigh(a.place, b.place, 6, -6);
  for (std::size_t i = 0; i < a.above.size(); ++i)
    score += (a.above[i] == b.above[i] ? 2 : 0) + (a.below[i] == b.below[i] ? 2 : 0);
  return score;
}

template <class T>
std::span<const T> some_of(std::span<const T> items) {
  return items.first(std::min(items.size(), kMostNeighbours));
}

// Of a node's matched users: how many have a partner that reads the other node, and how many not.
struct Users {
  Users(const Matching& matching, int side, const Node& node, const Node& other) {
    const auto reads_other = [&](NodeId partner) {
      return std::ranges::any_of(some_of(other.outputs), [&](ValueId result) {
        return result != ValueId::none &&
               std::ranges::binary_search(matching.model(1 - side).users(result), partner);
      });
    };
    for (const ValueId result : some_of(node.outputs)) {
      if (result == ValueId::none) continue;
      for (const NodeId user : some_of(matching.model(side).users(result))) {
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

// Where first operands lead within a few steps. In a model of alike layers, that tells the layer.
Hash matched_ancestor(const Matching& matching, int side, const Node* node) {
  constexpr int kMostSteps = 6;
  const auto is_data = [&](const Operand& operand) {
    return operand.value != ValueId::none &&
           matching.sides[side].tensor_behind(operand.value) == TensorId::none;
  };
  for (int step = 0; step < kMostSteps; ++step) {
    const auto first = std::ranges::find_if(node->inputs, is_data);
    if (first == node->inputs.end()) break;
    const NodeId producer = matching.model(side)[first->value].producer;
    if (!matching.is_free(side, producer))
      return step == 0 ? 0 : matching.source_of(side, first->value) + 1;
    node = &matching.model(side)[producer];
  }
  return 0;
}

class Neighbours {
 public:
  void add(std::uint64_t source) {
    if (source != kUnmatched && size_ < kMostNeighbours && !contains(source))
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
  std::array<std::uint64_t, kMostNeighbours> items_{};
  std::size_t size_ = 0;
};

}  // namespace

Kinship kinship_of(const Features& a, const Features& b) {
  if (a.op == b.op) return Kinship::same;
  if (a.family == b.family) return Kinship::family;
  const bool is_telling = does_the_work(a.kind) && a.kind != OperatorKind::other;
  return a.kind == b.kind && is_telling ? Kinship::kind : Kinship::none;
}

Likeness::Likeness(const Matching& matching, NodeId a, NodeId b)
    : kinship(kinship_of(matching.sides[0][a], matching.sides[1][b])) {
  std::array<Neighbours, 2> operands;
  const std::array<const Node*, 2> nodes{&matching.model(0)[a], &matching.model(1)[b]};
  for (const int side : {0, 1}) {
    for (const Operand& operand : some_of(nodes[side]->inputs))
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

  constexpr int kByKinship[] = {0, 2, 6, 8};
  score = kByKinship[row(kinship)] + score_of(matching.sides[0][a], matching.sides[1][b]) +
          weigh(matched_ancestor(matching, 0, nodes[0]), matched_ancestor(matching, 1, nodes[1]), 3,
                -8) +
          4 * std::min(shared_operands + shared_users, 4) - std::min(unshared, 8) -
          4 * std::min(conflicts, 3) +
          (nodes[0]->inputs.size() == nodes[1]->inputs.size() ? 1 : 0) +
          (!nodes[0]->name.empty() && nodes[0]->name == nodes[1]->name ? 1 : 0);
}

}  // namespace irlens::matching
