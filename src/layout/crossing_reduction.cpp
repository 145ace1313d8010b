// Crossing reduction. Each round makes a trial order with the barycenter heuristic (layer-by-layer
// sweeps) and with sifting of whole paths. The ranks in which the trial is better are then spliced
// into the best order so far.

#include "layout/crossing_reduction.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "base/progress.h"
#include "layout/crossings.h"
#include "layout/path_sifter.h"

namespace irlens::layout {
namespace {

constexpr Index kSweepsPerRound = 3;
constexpr Index kMostIdleRounds = 2;
// The budget for one pass of sifting, in the units of PathSifter::work.
constexpr std::uint64_t kWorkPerSegment = 200;
// About a second. A picture that needs more is too large for its crossings to matter.
constexpr std::uint64_t kMostWork = 100'000'000;

// An order, and the number of crossings below each of its ranks.
struct Candidate {
  Order order;
  std::vector<std::uint64_t> crossings;

  std::uint64_t total() const {
    return std::accumulate(crossings.begin(), crossings.end(), std::uint64_t{0});
  }
};

class CrossingReducer {
 public:
  CrossingReducer(const Layers& layers, FreeRanks free)
      : layers_(layers), free_(free), counter_(layers) {}

  void sweep(Order& order, bool downward, bool shuffle_ties);
  void improve(Candidate& best, Index rounds);

 private:
  void sort_rank(Order& order, Index rank, const Buckets<Index>& toward, bool shuffle_ties);
  Index next_on_path(Index item);
  void sift_paths(Order& order);
  void recount(Candidate& candidate);
  void splice(Candidate& best, const Candidate& other);

  const Layers& layers_;
  FreeRanks free_;
  CrossingCounter counter_;
  std::minstd_rand random_;  // The seed is fixed, so that a picture is the same in every run.
  std::vector<std::pair<std::uint64_t, Index>> keyed_;
  std::vector<std::uint8_t> crossed_;
  std::vector<std::uint8_t> taken_;
};

// Sorts by barycenter: the mean position of an item's neighbours, as a fixed-point number. An item
// without neighbours on that side takes the barycenter of the item before it.
void CrossingReducer::sort_rank(Order& order, Index rank, const Buckets<Index>& toward,
                                bool shuffle_ties) {
  constexpr unsigned kFractionBits = 8;
  constexpr unsigned kTieBits = 24;
  const auto items = order.rank(layers_, rank);
  checkpoint(items.size());
  if (items.size() < 2) return;
  keyed_.clear();
  std::uint64_t barycenter = 0;
  for (const Index item : items) {
    const auto neighbours = toward[item];
    if (!neighbours.empty()) barycenter = 0;
    for (const Index neighbour : neighbours)
      barycenter += std::uint64_t{order.position[neighbour]} << kFractionBits;
    if (neighbours.size() > 1) barycenter /= neighbours.size();
    const std::uint64_t tie = shuffle_ties ? random_() : order.position[item];
    keyed_.emplace_back(barycenter << kTieBits | tie % (1U << kTieBits), item);
  }
  if (std::ranges::is_sorted(keyed_)) return;
  std::ranges::sort(keyed_);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = keyed_[i].second;
  order.renumber(layers_, rank);
}

void CrossingReducer::sweep(Order& order, bool downward, bool shuffle_ties) {
  for (Index i = free_.begin; i < free_.end; ++i) {
    const Index rank = downward ? i : free_.end - 1 - (i - free_.begin);
    sort_rank(order, rank, downward ? layers_.above : layers_.below, shuffle_ties);
  }
}

// A path follows a trunk, so that the trunk moves as a whole. Elsewhere it goes on to a random
// neighbour that is on no path yet.
Index CrossingReducer::next_on_path(Index item) {
  const auto below = layers_.below[item];
  if (below.empty()) return kNone;
  if (below.size() == 1 || (layers_.is_dummy(item) && layers_.is_dummy(below.back()))) {
    return below.back();
  }
  constexpr unsigned kDroppedBits = 4;
  const std::size_t start = random_() >> kDroppedBits;
  for (std::size_t i = 0; i < below.size(); ++i) {
    const Index next = below[(start + i) % below.size()];
    if (taken_[next] == 0) return next;
  }
  return kNone;
}

// Covers the graph with random paths, and sifts each that has a crossing.
void CrossingReducer::sift_paths(Order& order) {
  mark_crossed(layers_, order, crossed_);
  taken_.assign(layers_.item_count(), 0);
  PathSifter sifter(layers_, order);
  const std::uint64_t budget =
      std::min<std::uint64_t>(kWorkPerSegment * layers_.segments.all().size(), kMostWork);
  const auto is_available = [&](Index item) {
    return item < layers_.first[free_.end] && taken_[item] == 0 && sifter.can_move(item);
  };
  std::vector<Index> path;
  for (Index rank = free_.begin; rank < free_.end; ++rank) {
    for (Index start = layers_.first[rank]; start < layers_.first[rank + 1]; ++start) {
      if (sifter.work() > budget) return;
      path.clear();
      bool has_crossing = false;
      for (Index item = start; is_available(item); item = next_on_path(item)) {
        taken_[item] = 1;
        path.push_back(item);
        has_crossing |= crossed_[item] != 0;
      }
      checkpoint(path.size());
      if (has_crossing) sifter.sift(path, rank);
    }
  }
}

void CrossingReducer::recount(Candidate& candidate) {
  candidate.crossings.assign(layers_.rank_count(), 0);
  for (Index rank = 0; rank + 1 < layers_.rank_count(); ++rank) {
    candidate.crossings[rank] = counter_.count(rank, candidate.order, candidate.order);
  }
}

// Takes each rank's order from `best` or from `other`, whichever combination has the fewest
// crossings, by dynamic programming over the ranks. In a deep graph each trial improves only some
// parts, and this keeps those.
void CrossingReducer::splice(Candidate& best, const Candidate& other) {
  struct Step {
    std::uint64_t crossings = 0;
    std::size_t from = 0;
  };
  const std::array<const Candidate*, 2> sides{&best, &other};
  std::vector<std::array<Step, 2>> steps(layers_.rank_count());
  std::array<std::uint64_t, 2> cost{};
  for (Index rank = 1; rank < steps.size(); ++rank) {
    std::array<std::uint64_t, 2> next{};
    for (std::size_t to = 0; to < 2; ++to) {
      Step& step = steps[rank][to] = {sides[to]->crossings[rank - 1], to};
      // On a tie, the combination that keeps more of `best` wins.
      const std::uint64_t to_beat = cost[to] + step.crossings + to;
      const std::size_t from = 1 - to;
      if (cost[from] < to_beat) {
        const auto crossings = counter_.count(rank - 1, sides[from]->order, sides[to]->order);
        if (cost[from] + crossings < to_beat) step = {crossings, from};
      }
      next[to] = cost[step.from] + step.crossings;
    }
    cost = next;
  }
  std::size_t side = cost[1] < cost[0] ? 1 : 0;
  for (Index rank = layers_.rank_count(); rank-- > 0; side = steps[rank][side].from) {
    if (rank > 0) best.crossings[rank - 1] = steps[rank][side].crossings;
    if (side == 0) continue;
    std::ranges::copy(other.order.rank(layers_, rank), best.order.rank(layers_, rank).begin());
    best.order.renumber(layers_, rank);
  }
}

void CrossingReducer::improve(Candidate& best, Index rounds) {
  recount(best);
  for (Index round = 0, idle = 0; round < rounds && idle < kMostIdleRounds && best.total() > 0;
       ++round) {
    const std::uint64_t before = best.total();
    Candidate trial = best;
    for (Index i = 0; i < kSweepsPerRound; ++i) {
      sweep(trial.order, (round + i) % 2 == 1, i == 0 && round > 0);
    }
    sift_paths(trial.order);
    recount(trial);
    splice(best, trial);
    if (free_.begin == 0 && free_.end == layers_.rank_count()) {
      // The mirror image has the same crossings, but may fit `best` at other ranks.
      for (Index rank = 0; rank < layers_.rank_count(); ++rank) {
        std::ranges::reverse(trial.order.rank(layers_, rank));
        trial.order.renumber(layers_, rank);
      }
      splice(best, trial);
    }
    sift_paths(best.order);
    recount(best);
    idle = best.total() < before ? 0 : idle + 1;
  }
}

}  // namespace

void barycenter_sweep(const Layers& layers, FreeRanks free, Order& order) {
  CrossingReducer(layers, free).sweep(order, true, false);
}

std::uint64_t reduce_crossings(const Layers& layers, FreeRanks free, Index rounds, Order& order) {
  Candidate best{std::move(order), {}};
  CrossingReducer(layers, free).improve(best, rounds);
  order = std::move(best.order);
  return best.total();
}

}  // namespace irlens::layout
