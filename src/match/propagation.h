#pragma once

#include <tuple>
#include <vector>

#include "match/similarity.h"

namespace irlens::matching {

/// A priority queue of candidate pairs for two graphs. Accepting a pair proposes its neighbours.
class Propagation {
 public:
  /// A candidate waits until all earlier tiers are empty, whatever its score.
  enum class Tier : std::uint8_t {
    sure,       ///< An anchor, or nothing near the two nodes has changed.
    likely,     ///< The best choice for both, but something near them has changed.
    ambiguous,  ///< Another candidate is as good, or no matched neighbour supports it.
    replaced,   ///< Unrelated operators in about the same place.
  };

  Propagation(Matching& matching, GraphId a, GraphId b) : matching_(matching), graphs_{a, b} {}

  /// `bonus` is from scores.h, for evidence that Similarity does not see.
  void propose(NodeId a, NodeId b, Tier tier, Evidence found_by, int bonus = 0);
  /// These two are for values that are known to correspond.
  void propose_producers(ValueId a, ValueId b, int bonus);
  void propose_users(std::span<const ValueId> a, std::span<const ValueId> b);
  /// Proposes the free producers and users of the group with this number.
  void propose_around(std::uint32_t number);
  /// Accepts candidates, the best first, until none is left in this tier or an earlier one.
  void run(Tier last);

  std::span<const NodeId> nodes(int side) const {
    return matching_.model(side)[graphs_[side]].nodes;
  }
  /// Whether the node is free, and in this side's graph.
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
    Evidence found_by;

    // Ties go to the pair whose positions in the two files are closest, and then to the earlier.
    auto rank() const {
      const auto distance = std::max(row(a), row(b)) - std::min(row(a), row(b));
      return std::tuple(-static_cast<int>(tier), score, ~distance, ~row(a), ~row(b));
    }
    bool operator<(const Proposal& other) const { return rank() < other.rank(); }
  };
  using Lists = std::array<std::vector<NodeId>, 2>;

  void push(const Proposal& proposal);
  void propose_all(const Lists& lists, int bonus);
  std::vector<NodeId> free_ancestors(int side, ValueId value) const;

  Matching& matching_;
  GraphPair graphs_;
  std::vector<Proposal> proposals_;  // A heap.
  std::size_t size_after_sweep_ = 0;
};

}  // namespace irlens::matching
