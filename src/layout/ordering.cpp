#include "layout/ordering.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#include "layout/crossings.h"
#include "layout/path_sifter.h"

namespace irlens::layout {
namespace {

int env(const char* n, int d) {
  const char* v = getenv(n);
  return v ? atoi(v) : d;
}

// An order with its crossings below each rank.
struct Candidate {
  Order order;
  std::vector<std::uint64_t> crossings;

  std::uint64_t total() const {
    return std::accumulate(crossings.begin(), crossings.end(), std::uint64_t{0});
  }
};

class Orderer {
 public:
  Orderer(const Level& level, const Layers& layers, const std::vector<Index>& gate_places);
  Order run() &&;

 private:
  void sort_rank(Order& order, Index rank, const Buckets<Index>& toward, bool shuffle_ties);
  void sweep(Order& order, bool downward, bool shuffle_ties);
  void sift_paths(Order& order);
  void recount(Candidate& candidate);
  void absorb(const Candidate& other);

  const Layers& layers_;
  CrossingCounter counter_;
  std::minstd_rand random_;  // Seeded alike every time: drawings must not change between runs.
  Index first_free_ = 0;     // The ranks of gates keep their order.
  Index end_free_;
  Candidate best_;
  std::vector<std::pair<std::uint64_t, Index>> keyed_;
  std::vector<std::uint8_t> crossed_;
  std::vector<std::uint8_t> taken_;
};

Orderer::Orderer(const Level& level, const Layers& layers, const std::vector<Index>& gate_places)
    : layers_(layers), counter_(layers), end_free_(layers.rank_count()) {
  Order& order = best_.order;
  order.items.resize(layers.item_count());
  order.position.resize(layers.item_count());
  std::iota(order.items.begin(), order.items.end(), 0);
  for (Index rank = 0; rank < layers.rank_count(); ++rank) {
    const auto vertex_of = [&](Index item) { return level.vertices[layers.vertex[item]]; };
    const Index first = layers.first[rank];
    if (layers.width(rank) > 0 && !layers.is_waypoint(first) &&
        vertex_of(first).kind != Vertex::Kind::box) {
      std::ranges::stable_sort(order.rank(layers, rank), {},
                               [&](Index item) { return gate_places[vertex_of(item).id]; });
      if (vertex_of(first).kind == Vertex::Kind::entry) {
        first_free_ = rank + 1;
      } else {
        end_free_ = rank;
      }
    }
    order.renumber(layers, rank);
  }
}

// By the mean position of each item's neighbours. An item without any stays beside the one before.
void Orderer::sort_rank(Order& order, Index rank, const Buckets<Index>& toward, bool shuffle_ties) {
  const auto items = order.rank(layers_, rank);
  if (items.size() < 2) return;
  keyed_.clear();
  std::uint64_t mean = 0;
  for (const Index item : items) {
    const auto neighbours = toward[item];
    if (neighbours.size() == 1) {
      mean = std::uint64_t{order.position[neighbours[0]]} << 8U;
    } else if (!neighbours.empty()) {
      std::uint64_t sum = 0;
      for (const Index neighbour : neighbours) sum += order.position[neighbour];
      mean = (sum << 8U) / neighbours.size();
    }
    const Index tie = shuffle_ties ? random_() & 0xffffffU : order.position[item] & 0xffffffU;
    keyed_.emplace_back(mean << 24U | tie, item);
  }
  if (std::ranges::is_sorted(keyed_)) return;
  std::ranges::sort(keyed_);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = keyed_[i].second;
  order.renumber(layers_, rank);
}

void Orderer::sweep(Order& order, bool downward, bool shuffle_ties) {
  for (Index i = first_free_; i < end_free_; ++i) {
    const Index rank = downward ? i : end_free_ - 1 - (i - first_free_);
    sort_rank(order, rank, downward ? layers_.above : layers_.below, shuffle_ties);
  }
}

// Covers the graph with random paths, and sifts each that has a crossing.
void Orderer::sift_paths(Order& order) {
  mark_crossed(layers_, order, crossed_);
  taken_.assign(layers_.item_count(), 0);
  PathSifter sifter(layers_, order);
  const std::uint64_t budget = 200 * static_cast<std::uint64_t>(layers_.segments.all().size());
  static const int all = env("ALL", 0);
  std::vector<Index> path;
  for (Index rank = first_free_; rank < end_free_ && sifter.work() < budget; ++rank) {
    for (Index start = layers_.first[rank]; start < layers_.first[rank + 1]; ++start) {
      path.clear();
      bool has_crossing = all;
      for (Index item = start;
           item < layers_.first[end_free_] && taken_[item] == 0 && sifter.can_move(item);) {
        taken_[item] = 1;
        path.push_back(item);
        has_crossing |= crossed_[item] != 0;
        const auto below = layers_.below[item];
        if (below.empty()) break;
        // A trunk, which is listed last, moves best as a whole.
        const bool on_trunk = layers_.is_waypoint(item) && layers_.is_waypoint(below.back());
        const std::size_t pick =
            on_trunk || below.size() == 1 ? below.size() - 1 : (random_() >> 4U) % below.size();
        item = below[pick];
        for (std::size_t i = 1; i < below.size() && taken_[item] != 0; ++i)
          item = below[(pick + i) % below.size()];
      }
      if (has_crossing && !path.empty() && sifter.work() < budget) sifter.sift(path, rank);
    }
  }
}

void Orderer::recount(Candidate& candidate) {
  candidate.crossings.assign(layers_.rank_count(), 0);
  for (Index rank = 0; rank + 1 < layers_.rank_count(); ++rank) {
    candidate.crossings[rank] = counter_.count(rank, candidate.order, candidate.order);
  }
}

// Takes from another candidate the stretches of ranks in which it is better. In a deep graph no
// one attempt is good everywhere, but each is good somewhere.
void Orderer::absorb(const Candidate& other) {
  const Index ranks = layers_.rank_count();
  const Candidate* sides[] = {&best_, &other};
  struct Step {
    std::uint64_t crossings;
    std::uint8_t from;
  };
  std::vector<std::array<Step, 2>> steps(ranks);
  std::array<std::uint64_t, 2> cost{};
  for (Index rank = 1; rank < ranks; ++rank) {
    std::array<std::uint64_t, 2> next{};
    for (std::uint8_t to = 0; to < 2; ++to) {
      const std::uint8_t from = 1 - to;
      Step step{sides[to]->crossings[rank - 1], to};
      next[to] = cost[to] + step.crossings;
      if (cost[from] < next[to] + (to == 1 ? 1 : 0)) {
        const auto crossings = counter_.count(rank - 1, sides[from]->order, sides[to]->order);
        if (cost[from] + crossings < next[to] + (to == 1 ? 1 : 0)) {
          step = {crossings, from};
          next[to] = cost[from] + crossings;
        }
      }
      steps[rank][to] = step;
    }
    cost = next;
  }
  std::uint8_t side = cost[1] < cost[0] ? 1 : 0;
  for (Index rank = ranks; rank-- > 0;) {
    if (side == 1) {
      std::ranges::copy(other.order.rank(layers_, rank), best_.order.rank(layers_, rank).begin());
      best_.order.renumber(layers_, rank);
    }
    if (rank > 0) best_.crossings[rank - 1] = steps[rank][side].crossings;
    side = steps[rank][side].from;
  }
}

Order Orderer::run() && {
  if (layers_.rank_count() == 0) return {};
  sweep(best_.order, true, false);
  recount(best_);
  const int rounds = env("ROUNDS", 4), sweeps = env("SWEEPS", 3), sifts = env("SIFTS", 2),
            fin = env("FIN", 1), mirror = env("MIRROR", 1);
  Candidate trial;
  for (int round = 0; round < rounds && best_.total() > 0; ++round) {
    trial.order = best_.order;
    for (int s = 0; s < sweeps; ++s) sweep(trial.order, (round + s) % 2 == 1, s == 0 && round > 0);
    for (int s = 0; s < sifts; ++s) sift_paths(trial.order);
    recount(trial);
    absorb(trial);
    if (mirror && first_free_ == 0 && end_free_ == layers_.rank_count()) {
      for (Index rank = 0; rank < layers_.rank_count(); ++rank) {
        std::ranges::reverse(trial.order.rank(layers_, rank));
        trial.order.renumber(layers_, rank);
      }
      absorb(trial);
    }
    for (int s = 0; s < fin; ++s) sift_paths(best_.order);
    recount(best_);
    if (env("V", 0)) fprintf(stderr, "%lu/%lu ", trial.total(), best_.total());
  }
  if (env("V", 0)) fprintf(stderr, "items %u\n", layers_.item_count());
  return std::move(best_.order);
}

}  // namespace

Order order_ranks(const Level& level, const Layers& layers, const std::vector<Index>& gate_places) {
  return Orderer(level, layers, gate_places).run();
}

}  // namespace irlens::layout
