// Decides which modules start open: to a given depth, or greedily within a budget of boxes.

#include <algorithm>
#include <queue>

#include "diagram/outline.h"

namespace irlens::diagram {
namespace {

// An edge beyond the one that each box needs counts as a fraction of a box.
constexpr std::size_t kEdgesPerBox = 3;
// A batch has the parts that are at most a quarter smaller than its largest.
constexpr Index kBatchSpread = 4;
// A picture may exceed its budget by two thirds if it would otherwise use less than this part of
// it, or leave this part of the work shut.
constexpr std::size_t kSparseFraction = 4;

// The part whose children are drawn when `part` is open. For a repeat that is its first block.
const Part& contents(const Outline& outline, const Part& part) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): every part is the outline's.
  return part.kind == Part::Kind::repeat ? outline.parts[part.children.front()] : part;
}

std::size_t cost_of_opening(const Outline& outline, const Part& part) {
  const Part& inside = contents(outline, part);
  std::size_t hidden_edges = 0;
  for (const Index child : inside.children) {
    const Part& folded = outline.parts[child];
    if (folded.kind == Part::Kind::run) hidden_edges += 2 * std::size_t{folded.size()};
    if (folded.kind == Part::Kind::repeat) hidden_edges += inside.inner_edges;
  }
  const std::size_t needed = inside.children.size() + hidden_edges;
  const std::size_t extra = inside.inner_edges > needed ? inside.inner_edges - needed : 0;
  return inside.children.size() - 1 + extra / kEdgesPerBox;
}

void open_levels(Outline& outline, Part& part, unsigned depth) {
  part.is_open = true;
  for (const Index index : contents(outline, part).children) {
    Part& child = outline.parts[index];
    if (child.kind == Part::Kind::run) {
      open_levels(outline, child, depth);
    } else if (child.kind != Part::Kind::node && depth > 0) {
      open_levels(outline, child, depth - 1);
    }
  }
}

}  // namespace

void open_to_depth(Outline& outline, unsigned depth) {
  open_levels(outline, outline.parts[outline.root], depth);
}

std::size_t count_boxes(const Outline& outline) {
  std::size_t count = 0;
  for (std::vector<Index> pending{outline.root}; !pending.empty();) {
    const Part& part = outline.parts[pending.back()];
    pending.pop_back();
    if (part.kind == Part::Kind::node || !part.is_open) {
      ++count;
    } else {
      std::ranges::copy(contents(outline, part).children, std::back_inserter(pending));
    }
  }
  return count;
}

// Parts with about the same amount of work open together, the largest first. It stops at the first
// batch that does not fit, so the picture has one level of detail. What has no products, such as
// the arithmetic of a mask, stays shut.
void open_while_readable(Outline& outline, std::size_t most_boxes,
                         const std::function<bool(NodeId)>& is_main_work) {
  std::vector<Index> work{0};  // Of the nodes before each place.
  for (const NodeId id : outline.nodes) work.push_back(work.back() + (is_main_work(id) ? 1 : 0));
  const auto importance = [&](const Part& part) {
    return work.back() > 0                ? work[part.end] - work[part.begin]
           : part.kind == Part::Kind::run ? 0
                                          : part.size();
  };
  std::priority_queue<std::pair<Index, Index>> closed;
  std::size_t size = 1;
  std::vector<Index> copies(outline.parts.size(), 1);
  const auto open = [&](Index opened) {
    Part& part = outline.parts[opened];
    size += cost_of_opening(outline, part);
    part.is_open = true;
    const auto blocks =
        part.kind == Part::Kind::repeat ? static_cast<Index>(part.children.size()) : 1;
    for (const Index index : contents(outline, part).children) {
      const Part& child = outline.parts[index];
      if (child.kind == Part::Kind::node) continue;
      copies[index] = copies[opened] * blocks;
      if (importance(child) > 0 || work.back() == 0)
        closed.emplace(importance(child) * copies[index], index);
    }
  };
  open(outline.root);
  while (!closed.empty()) {
    std::vector<Index> batch;
    std::size_t cost = 0;
    std::size_t shut_work = 0;
    for (const Index least = closed.top().first - closed.top().first / kBatchSpread;
         !closed.empty() && closed.top().first >= least; closed.pop()) {
      shut_work += closed.top().first;
      cost += cost_of_opening(outline, outline.parts[batch.emplace_back(closed.top().second)]);
    }
    // A picture of a few boxes says less than one that is somewhat too large.
    const bool is_worth_more =
        size < most_boxes / kSparseFraction || (size < 2 * most_boxes / 3 && work.back() > 0 &&
                                                shut_work * kSparseFraction >= work.back());
    if (size + cost > (is_worth_more ? 5 * most_boxes / 3 : most_boxes)) return;
    for (const Index index : batch) open(index);
  }
}

}  // namespace irlens::diagram
