#include "diff/likeness.h"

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
              weigh(a.weight, b.weight, 12, -4) + weigh(a.place, b.place, 3, -2);
  for (std::size_t i = 0; i < a.above.size(); ++i)
    score += (a.above[i] == b.above[i] ? 2 : 0) + (a.below[i] == b.below[i] ? 2 : 0);
  return score;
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
  std::array<Neighbours, 2> users;
  const std::array<const Node*, 2> nodes{&matching.model(0)[a], &matching.model(1)[b]};
  for (const int side : {0, 1}) {
    const Model& model = matching.model(side);
    for (const Operand& operand :
         nodes[side]->inputs.first(std::min(nodes[side]->inputs.size(), kMostNeighbours)))
      operands[side].add(matching.source_of(side, operand.value));
    for (const ValueId result :
         nodes[side]->outputs.first(std::min(nodes[side]->outputs.size(), kMostNeighbours))) {
      const auto readers =
          result == ValueId::none ? std::span<const NodeId>() : model.users(result);
      for (const NodeId user : readers.first(std::min(readers.size(), kMostNeighbours)))
        users[side].add(matching.group_of(side, user));
    }
  }
  shared_operands = operands[0].shared_with(operands[1]);
  shared_users = users[0].shared_with(users[1]);
  conflicts = std::min(operands[0].size(), operands[1].size()) - shared_operands +
              std::min(users[0].size(), users[1].size()) - shared_users;
  const int unshared = operands[0].size() + operands[1].size() + users[0].size() + users[1].size() -
                       2 * (shared_operands + shared_users);

  constexpr int kByKinship[] = {0, 2, 6, 8};
  score = kByKinship[row(kinship)] + score_of(matching.sides[0][a], matching.sides[1][b]) +
          4 * std::min(shared_operands + shared_users, 4) - std::min(unshared + conflicts, 8) +
          (nodes[0]->inputs.size() == nodes[1]->inputs.size() ? 1 : 0) +
          (!nodes[0]->name.empty() && nodes[0]->name == nodes[1]->name ? 1 : 0);
}

}  // namespace irlens::matching
