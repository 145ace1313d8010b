#include "layout/ranking.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/topological_order.h"

namespace irlens::layout {
namespace {

// Branches this short start level with their siblings, as people draw them.
constexpr Index kShortBranch = 8;

class Ranker {
 public:
  explicit Ranker(const Level& level);
  std::vector<Index> rank() &&;

 private:
  bool is_box(Index vertex) const { return level_.vertices[vertex].kind == Vertex::Kind::box; }
  Index earliest(Index vertex) const;
  void place_early();
  void pull_toward_users();
  void lift_where_shorter();

  const Level& level_;
  Buckets<Index> predecessors_;
  std::vector<Index> order_;
  std::vector<Index> ranks_;
  Index first_box_rank_ = 0;
};

Ranker::Ranker(const Level& level)
    : level_(level),
      predecessors_(level.vertices.size(),
                    [&](auto add) {
                      for (const Pin& pin : level.pins)
                        add(pin.target, level.wires[pin.wire].source);
                    }),
      order_(topological_order(predecessors_)),
      ranks_(level.vertices.size(), 0) {
  if (std::ranges::count(level.vertices, Vertex::Kind::entry, &Vertex::kind) > 0) {
    first_box_rank_ = 1;
  }
}

Index Ranker::earliest(Index vertex) const {
  Index rank = first_box_rank_;
  for (const Index before : predecessors_[vertex]) rank = std::max(rank, ranks_[before] + 1);
  return rank;
}

void Ranker::place_early() {
  Index last = 0;
  for (const Index vertex : order_) {
    if (!is_box(vertex)) continue;
    ranks_[vertex] = earliest(vertex);
    last = std::max(last, ranks_[vertex]);
  }
  for (const Index vertex : order_) {
    if (level_.vertices[vertex].kind == Vertex::Kind::exit) ranks_[vertex] = last + 1;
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

// Lifting a box lengthens each wire that leaves it, and shortens only the wires that end at it: a
// wire with a user further down passes by anyway.
void Ranker::lift_where_shorter() {
  const std::vector<Index> ends = wire_ends(level_, ranks_);
  std::vector<int> balance(ranks_.size(), 0);
  std::vector<Index> counted_for(level_.wires.size(), kNone);
  for (const Wire& wire : level_.wires) --balance[wire.source];
  for (const Pin& pin : level_.pins) {
    const bool is_short = ends[pin.wire] - ranks_[level_.wires[pin.wire].source] <= kShortBranch;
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
  place_early();
  pull_toward_users();
  lift_where_shorter();
  return std::move(ranks_);
}

}  // namespace

std::vector<Index> assign_ranks(const Level& level) { return Ranker(level).rank(); }

std::vector<Index> wire_ends(const Level& level, const std::vector<Index>& ranks) {
  std::vector<Index> ends(level.wires.size(), 0);
  for (const Pin& pin : level.pins) ends[pin.wire] = std::max(ends[pin.wire], ranks[pin.target]);
  return ends;
}

}  // namespace irlens::layout
