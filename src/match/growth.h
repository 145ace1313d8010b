#pragma once

#include <tuple>
#include <vector>

#include "match/likeness.h"

namespace irlens::matching {

/// Matches two graphs outward from what is sure, the best evidence first. So the nodes around an
/// edit are decided last, when all others are taken.
class Growth {
 public:
  /// Each tier waits until those before it have nothing left.
  enum class Tier : std::uint8_t { sure, likely, open, replaced };

  Growth(Matching& matching, GraphId a, GraphId b) : matching_(matching), graphs_{a, b} {}

  /// `bonus` is for evidence that Likeness does not see.
  void propose(NodeId a, NodeId b, Tier tier, std::string_view found_by, int bonus = 0);
  /// For two values that stand in the same place.
  void propose_producers(ValueId a, ValueId b, int bonus);
  void propose_users(std::span<const ValueId> a, std::span<const ValueId> b);
  void propose_around(std::uint32_t number);
  /// Takes proposals up to this tier, and all that follow from them.
  void grow(Tier last);

  std::span<const NodeId> nodes(int side) const {
    return matching_.model(side)[graphs_[side]].nodes;
  }
  bool is_free(int side, NodeId id) const {
    return matching_.is_free(side, id) && matching_.model(side)[id].graph == graphs_[side];
  }

 private:
  struct Proposal {
    Tier tier;
    int score;
    NodeId a;
    NodeId b;
    int bonus;
    std::string_view found_by;

    // Ties go to the nodes that stand nearest in their files.
    auto rank() const {
      const auto distance = std::max(row(a), row(b)) - std::min(row(a), row(b));
      return std::tuple(-static_cast<int>(tier), score, ~distance, ~row(a), ~row(b));
    }
    bool operator<(const Proposal& other) const { return rank() < other.rank(); }
  };
  using Lists = std::array<std::vector<NodeId>, 2>;

  void push(const Proposal& proposal);
  void propose_all(const Lists& lists, int bonus);
  std::vector<NodeId> ancestry(int side, ValueId value) const;

  Matching& matching_;
  std::array<GraphId, 2> graphs_;
  std::vector<Proposal> proposals_;  // A heap.
  std::size_t size_after_sweep_ = 0;
};

/// Widens a new pair of unlike operators by the nodes next below whose weights the other one reads,
/// as a Gemm does the bias of the Add after a MatMul.
void absorb_weight_readers(Matching& matching, std::uint32_t number);

/// Widens a new pair in which only one node has a fused activation, down to the activation that
/// follows the other.
void absorb_activation(Matching& matching, std::uint32_t number);

/// Widens pairs into fusions and splits, by taking in the unmatched nodes around them.
void absorb_neighbours(Matching& matching, Growth& growth, std::uint32_t first_group);

}  // namespace irlens::matching
