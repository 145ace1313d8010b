#include "match/lowering/twins.h"

#include <algorithm>

namespace irlens::matching {
namespace {

constexpr std::size_t kMaxVisited = 64;

// A breadth-first search from `start`. `visit` returns whether to go on past a step.
template <class Visit>
void search_steps(const FlatGraph& graph, Index start, std::vector<Index> Step::* edges,
                  Visit visit) {
  std::vector<Index> pending{start};
  for (std::size_t next = 0; next < pending.size(); ++next) {
    for (const Index step : graph.steps[pending[next]].*edges) {
      if (pending.size() == kMaxVisited) return;
      if (visit(step)) pending.push_back(step);
    }
  }
}

// Which twin of the first graph `b` is: the one that feeds the partner of its user.
Index twin_by_users(const FlatGraphs& graphs, const Anchors& anchors, Index b, Index first_twin) {
  Index found = kNoIndex;
  search_steps(graphs[1], b, &Step::users, [&](Index user) {
    const Index partner = anchors[1][user].partner;
    if (partner == kNoIndex || found != kNoIndex) return found == kNoIndex;
    search_steps(graphs[0], partner, &Step::operands, [&](Index operand) {
      const Index twin = graphs[0].steps[operand].twin;
      if (twin == first_twin && found == kNoIndex) found = operand;
      return anchors[0][twin].partner == kNoIndex;
    });
    return false;
  });
  return found;
}

}  // namespace

Buckets<Index> twins_of(const FlatGraph& graph) {
  return {graph.steps.size(), [&](auto add) {
            for (Index index = 0; index < graph.steps.size(); ++index) {
              if (graph.steps[index].level != Level::dead) add(graph.steps[index].twin, index);
            }
          }};
}

void spread_over_twins(const FlatGraphs& graphs, const std::array<Buckets<Index>, 2>& twins,
                       Anchors& anchors) {
  const Anchors shared = anchors;
  std::vector<Index> owners(graphs[0].steps.size(), kNoIndex);
  // Users come first, so that their twins are settled.
  for (auto b = static_cast<Index>(graphs[1].steps.size()); b-- > 0;) {
    const Step& step = graphs[1].steps[b];
    if (step.level == Level::dead || shared[1][step.twin].partner == kNoIndex) continue;
    Anchor& anchor = anchors[1][b] = shared[1][step.twin];
    const std::span<const Index> others = twins[0][anchor.partner];
    const std::span<const Index> own = twins[1][step.twin];
    if (others.size() > 1 && own.size() > 1) {
      const Index found = twin_by_users(graphs, anchors, b, anchor.partner);
      anchor.is_guess = anchor.is_guess || found == kNoIndex;
      const auto place = static_cast<std::size_t>(std::ranges::lower_bound(own, b) - own.begin());
      anchor.partner = found != kNoIndex ? found : others[std::min(place, others.size() - 1)];
    }
    owners[anchor.partner] = b;
  }
  for (Index b = 0; b < graphs[1].steps.size(); ++b) {
    Anchor& anchor = anchors[1][b];
    if (anchor.partner != kNoIndex) anchor.is_secondary = owners[anchor.partner] != b;
  }
  for (Index a = 0; a < graphs[0].steps.size(); ++a) {
    const Step& step = graphs[0].steps[a];
    if (step.level == Level::dead) continue;
    Anchor& anchor = anchors[0][a] = shared[0][step.twin];
    anchor.is_secondary = owners[a] == kNoIndex;
    if (anchor.is_secondary) continue;
    anchor.partner = owners[a];
    anchor.is_guess = anchors[1][owners[a]].is_guess;
  }
}

}  // namespace irlens::matching
