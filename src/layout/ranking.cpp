// Rank (layer) assignment by longest path, followed by two passes that shorten edges. The first
// moves each vertex down toward its users, and the second moves it back up where that costs
// nothing.

#include "layout/ranking.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/topological_order.h"

namespace irlens::layout {
namespace {

// A branch of up to this many ranks starts in the same rank as its siblings, as people draw it.
constexpr Index kShortBranch = 8;

class Ranker {
 public:
  explicit Ranker(const Cluster& cluster);
  std::vector<Index> rank() &&;

 private:
  bool is_box(Index vertex) const { return cluster_.vertices[vertex].kind == Vertex::Kind::box; }
  Index earliest(Index vertex) const;
  void rank_by_longest_path();
  void pull_toward_users();
  void lift_where_shorter();

  const Cluster& cluster_;
  Buckets<Index> predecessors_;
  std::vector<Index> order_;
  std::vector<Index> ranks_;
  Index first_box_rank_ = 0;
};

Ranker::Ranker(const Cluster& cluster)
    : cluster_(cluster),
      predecessors_(cluster.vertices.size(),
                    [&](auto add) {
                      for (const Pin& pin : cluster.pins)
                        add(pin.target, cluster.wires[pin.wire].source);
                    }),
      order_(topological_order(predecessors_)),
      ranks_(cluster.vertices.size(), 0) {
  if (std::ranges::count(cluster.vertices, Vertex::Kind::entry, &Vertex::kind) > 0) {
    first_box_rank_ = 1;
  }
}

Index Ranker::earliest(Index vertex) const {
  Index rank = first_box_rank_;
  for (const Index before : predecessors_[vertex]) rank = std::max(rank, ranks_[before] + 1);
  return rank;
}

void Ranker::rank_by_longest_path() {
  Index last = 0;
  for (const Index vertex : order_) {
    if (!is_box(vertex)) continue;
    ranks_[vertex] = earliest(vertex);
    last = std::max(last, ranks_[vertex]);
  }
  for (const Index vertex : order_) {
    if (cluster_.vertices[vertex].kind == Vertex::Kind::exit) ranks_[vertex] = last + 1;
  }
}

void Ranker::pull_toward_users() {
  std::vector<Index> latest(ranks_.size(), kNone);
  for (const Index vertex : std::views::reverse(order_)) {
    if (is_box(vertex) && latest[vertex] != kNone) ranks_[vertex] = latest[vertex];
    for (const Index before : predecessors_[vertex]) {
      latest[before] = std::min(latest[before], ranks_[vertex] - 1);
    }
  }
}

// Moving a box up lengthens each wire that leaves it. It shortens only the wires whose last pin is
// at this box, since a wire with a user further down keeps its length. `balance` is the difference.
void Ranker::lift_where_shorter() {
  const std::vector<Index> ends = wire_ends(cluster_, ranks_);
  std::vector<int> balance(ranks_.size(), 0);
  std::vector<Index> counted_for(cluster_.wires.size(), kNone);
  for (const Wire& wire : cluster_.wires) --balance[wire.source];
  for (const Pin& pin : cluster_.pins) {
    const bool is_short = ends[pin.wire] - ranks_[cluster_.wires[pin.wire].source] <= kShortBranch;
    if ((is_short || ends[pin.wire] == ranks_[pin.target]) &&
        std::exchange(counted_for[pin.wire], pin.target) != pin.target) {
      ++balance[pin.target];
    }
  }
  for (const Index vertex : order_) {
    if (is_box(vertex) && balance[vertex] >= 0) ranks_[vertex] = earliest(vertex);
  }
}

std::vector<Index> Ranker::rank() && {
  rank_by_longest_path();
  pull_toward_users();
  lift_where_shorter();
  return std::move(ranks_);
}

}  // namespace

std::vector<Index> assign_ranks(const Cluster& cluster) { return Ranker(cluster).rank(); }

std::vector<Index> wire_ends(const Cluster& cluster, const std::vector<Index>& ranks) {
  std::vector<Index> ends(cluster.wires.size(), 0);
  for (const Pin& pin : cluster.pins) ends[pin.wire] = std::max(ends[pin.wire], ranks[pin.target]);
  return ends;
}

}  // namespace irlens::layout
