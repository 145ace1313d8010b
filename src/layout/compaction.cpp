// Horizontal compaction, the second half of Brandes and Koepf's coordinate assignment. Aligned
// items form blocks, which are packed in the order of the block graph. In place of their average of
// four layouts, blocks are packed toward the longest one and then moved to the median of their
// neighbours.
//
// viewer/compaction.js repeats this, and tests/viewer/test_layout.py compares the two.

#include "layout/compaction.h"

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "base/topological_order.h"
#include "layout/alignment.h"

namespace irlens::layout {
namespace {

constexpr int kBoxGap = 18;
constexpr int kLineGap = 10;
constexpr int kRelaxRounds = 3;
constexpr int kAlikeWidths = 3;  // They differ by at most this part.

// A relation to another block: a least distance, or the offset that would straighten a segment.
struct Relation {
  Index block = 0;
  int distance = 0;
};

// A block is a chain of items joined by vertical segments. It moves as one.
class Blocks {
 public:
  Blocks(const Layers& layers, const Order& order, const std::vector<Extent>& extents,
         const PortOffsets& ports);
  std::vector<int> place() &&;
  BlockPlan plan() &&;

 private:
  int least_x(Index block, int floor) const;
  int most_x(Index block, int ceiling) const;
  void gather_around_longest();
  void relax(Index block);

  std::vector<const Segment*> straight_;
  std::vector<Index> block_of_;
  std::vector<int> shift_;  // Of each item from its block's x.
  std::vector<Index> lengths_;
  Buckets<Relation> left_;
  Buckets<Relation> right_;
  Buckets<Relation> attractions_;
  std::vector<Index> left_to_right_;
  std::vector<int> x_;
  std::vector<int> targets_;
};

Blocks::Blocks(const Layers& layers, const Order& order, const std::vector<Extent>& extents,
               const PortOffsets& ports)
    : straight_(choose_straight_segments(layers, order)),
      block_of_(layers.item_count()),
      shift_(layers.item_count(), 0) {
  const auto x_offset = [&](const Segment& s) {
    return shift_[s.upper] + ports.at_upper_end(layers, s) - shift_[s.lower] -
           ports.at_lower_end(s);
  };
  std::vector<Index> last_frames;  // By block.
  for (const Index item : order.items) {
    if (straight_[item] == nullptr) {
      last_frames.push_back(kNone);
      block_of_[item] = static_cast<Index>(lengths_.size());
      lengths_.push_back(0);
    } else {
      block_of_[item] = block_of_[straight_[item]->upper];
      shift_[item] = x_offset(*straight_[item]);
    }
    ++lengths_[block_of_[item]];
    if (!extents[item].is_frame) continue;
    // A line seldom leaves a frame right under where it entered, so with straight lines between
    // them, repeated layers would drift sideways. Frames of about one width stack instead.
    const Index above = std::exchange(last_frames[block_of_[item]], item);
    if (above != kNone &&
        std::abs(extents[above].left - extents[item].left) * kAlikeWidths <= extents[item].left)
      shift_[item] = shift_[above];
  }

  // Two blocks are often neighbours for many ranks in a row; one relation serves for all.
  std::vector<std::pair<Index, Relation>> neighbours;
  std::vector<Index> latest(lengths_.size(), kNone);
  for (Index rank = 0; rank < layers.rank_count(); ++rank) {
    const auto items = order.rank(layers, rank);
    for (std::size_t i = 1; i < items.size(); ++i) {
      const Index a = items[i - 1];
      const Index b = items[i];
      const int gap = extents[a].right == 0 && extents[b].left == 0 ? kLineGap : kBoxGap;
      const int distance = shift_[a] + extents[a].right + gap + extents[b].left - shift_[b];
      Index& known = latest[block_of_[a]];
      if (known == kNone || neighbours[known].second.block != block_of_[b]) {
        known = static_cast<Index>(neighbours.size());
        neighbours.push_back({block_of_[a], {block_of_[b], distance}});
      }
      neighbours[known].second.distance = std::max(neighbours[known].second.distance, distance);
    }
  }
  const std::size_t count = lengths_.size();
  right_ = Buckets<Relation>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(left, right);
  });
  left_ = Buckets<Relation>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(right.block, {left, right.distance});
  });
  left_to_right_ = topological_order(Buckets<Index>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(right.block, left);
  }));
  attractions_ = Buckets<Relation>(count, [&](auto add) {
    for (const Segment& segment : layers.segments.all()) {
      const Index upper = block_of_[segment.upper];
      const Index lower = block_of_[segment.lower];
      if (upper == lower) continue;
      add(lower, {upper, x_offset(segment)});
      add(upper, {lower, -x_offset(segment)});
    }
  });
  x_.resize(count);
}

int Blocks::least_x(Index block, int floor) const {
  for (const Relation& left : left_[block]) floor = std::max(floor, x_[left.block] + left.distance);
  return floor;
}

int Blocks::most_x(Index block, int ceiling) const {
  for (const Relation& right : right_[block]) {
    ceiling = std::min(ceiling, x_[right.block] - right.distance);
  }
  return ceiling;
}

// Packs all blocks toward the longest one from both sides, so a deep graph cannot drift sideways.
void Blocks::gather_around_longest() {
  const auto right_to_left = std::views::reverse(left_to_right_);
  for (const Index block : left_to_right_) x_[block] = least_x(block, 0);
  std::vector<int> middle = x_;
  for (const Index block : right_to_left) middle[block] += x_[block] = most_x(block, 0);
  const int centre = middle[std::ranges::max_element(lengths_) - lengths_.begin()];

  std::ranges::fill(x_, INT_MIN / 2);
  for (const Index block : left_to_right_) {
    if (middle[block] >= centre) x_[block] = least_x(block, 0);
  }
  for (const Index block : right_to_left) {
    if (middle[block] < centre) x_[block] = most_x(block, 0);
  }
}

// Moves a block as near to the median of its neighbours as there is room.
void Blocks::relax(Index block) {
  targets_.clear();
  for (const Relation& attraction : attractions_[block])
    targets_.push_back(x_[attraction.block] + attraction.distance);
  if (targets_.empty()) return;
  std::ranges::sort(targets_);
  const int median = (targets_[(targets_.size() - 1) / 2] + targets_[targets_.size() / 2]) / 2;
  x_[block] = least_x(block, most_x(block, median));
}

std::vector<int> Blocks::place() && {
  if (x_.empty()) return {};
  gather_around_longest();
  for (int round = 0; round < kRelaxRounds; ++round) {
    for (const Index block : left_to_right_) relax(block);
    for (const Index block : std::views::reverse(left_to_right_)) relax(block);
  }
  for (std::size_t item = 0; item < shift_.size(); ++item) shift_[item] += x_[block_of_[item]];
  return std::move(shift_);
}

BlockPlan Blocks::plan() && {
  if (x_.empty()) return {};
  std::vector<Index> numbers(x_.size());
  for (Index number = 0; const Index block : left_to_right_) numbers[block] = number++;
  for (Index& block : block_of_) block = numbers[block];
  return {std::move(block_of_), numbers[std::ranges::max_element(lengths_) - lengths_.begin()],
          std::move(straight_)};
}

}  // namespace

BlockPlan plan_blocks(const Layers& layers, const Order& order, const PortOffsets& ports) {
  return Blocks(layers, order, std::vector<Extent>(layers.item_count()), ports).plan();
}

std::vector<int> place_horizontally(const Layers& layers, const Order& order,
                                    const std::vector<Extent>& extents, const PortOffsets& ports) {
  return Blocks(layers, order, extents, ports).place();
}

}  // namespace irlens::layout
