#include "layout/compaction.h"

#include <algorithm>
#include <climits>
#include <ranges>

#include "base/topological_order.h"
#include "layout/alignment.h"

namespace irlens::layout {
namespace {

constexpr int kBoxGap = 18;
constexpr int kLineGap = 10;
constexpr int kRelaxRounds = 3;

// A relation to another column: a least distance, or the offset that would straighten a segment.
struct Relation {
  Index column = 0;
  int distance = 0;
};

// A column is a run of items joined by vertical segments. It moves as one.
class Columns {
 public:
  Columns(const Layers& layers, const Order& order, const std::vector<Extent>& extents,
          const PortOffsets& ports);
  std::vector<int> place() &&;
  ColumnPlan plan() &&;

 private:
  int least_x(Index column, int floor) const;
  int most_x(Index column, int ceiling) const;
  void gather_around_longest();
  void relax(Index column);

  std::vector<const Segment*> straight_;
  std::vector<Index> column_of_;
  std::vector<int> shift_;  // Of each item from its column's x.
  std::vector<Index> lengths_;
  Buckets<Relation> left_;
  Buckets<Relation> right_;
  Buckets<Relation> pulls_;
  std::vector<Index> left_to_right_;
  std::vector<int> x_;
  std::vector<int> wishes_;
};

Columns::Columns(const Layers& layers, const Order& order, const std::vector<Extent>& extents,
                 const PortOffsets& ports)
    : straight_(choose_straight_segments(layers, order)),
      column_of_(layers.item_count()),
      shift_(layers.item_count(), 0) {
  const auto slant = [&](const Segment& s) {
    return shift_[s.upper] + ports.at_upper_end(layers, s) - shift_[s.lower] -
           ports.at_lower_end(s);
  };
  for (const Index item : order.items) {
    if (straight_[item] == nullptr) {
      column_of_[item] = static_cast<Index>(lengths_.size());
      lengths_.push_back(0);
    } else {
      column_of_[item] = column_of_[straight_[item]->upper];
      shift_[item] = slant(*straight_[item]);
    }
    ++lengths_[column_of_[item]];
  }

  // Two columns are often neighbours for many ranks in a row; one relation serves for all.
  std::vector<std::pair<Index, Relation>> neighbours;
  std::vector<Index> latest(lengths_.size(), kNone);
  for (Index rank = 0; rank < layers.rank_count(); ++rank) {
    const auto items = order.rank(layers, rank);
    for (std::size_t i = 1; i < items.size(); ++i) {
      const Index a = items[i - 1];
      const Index b = items[i];
      const int gap = extents[a].right == 0 && extents[b].left == 0 ? kLineGap : kBoxGap;
      const int distance = shift_[a] + extents[a].right + gap + extents[b].left - shift_[b];
      Index& known = latest[column_of_[a]];
      if (known == kNone || neighbours[known].second.column != column_of_[b]) {
        known = static_cast<Index>(neighbours.size());
        neighbours.push_back({column_of_[a], {column_of_[b], distance}});
      }
      neighbours[known].second.distance = std::max(neighbours[known].second.distance, distance);
    }
  }
  const std::size_t count = lengths_.size();
  right_ = Buckets<Relation>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(left, right);
  });
  left_ = Buckets<Relation>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(right.column, {left, right.distance});
  });
  left_to_right_ = topological_order(Buckets<Index>(count, [&](auto add) {
    for (const auto& [left, right] : neighbours) add(right.column, left);
  }));
  pulls_ = Buckets<Relation>(count, [&](auto add) {
    for (const Segment& segment : layers.segments.all()) {
      const Index upper = column_of_[segment.upper];
      const Index lower = column_of_[segment.lower];
      if (upper == lower) continue;
      add(lower, {upper, slant(segment)});
      add(upper, {lower, -slant(segment)});
    }
  });
  x_.resize(count);
}

int Columns::least_x(Index column, int floor) const {
  for (const Relation& left : left_[column])
    floor = std::max(floor, x_[left.column] + left.distance);
  return floor;
}

int Columns::most_x(Index column, int ceiling) const {
  for (const Relation& right : right_[column]) {
    ceiling = std::min(ceiling, x_[right.column] - right.distance);
  }
  return ceiling;
}

// Packs all columns toward the longest one from both sides, so a deep graph cannot drift sideways.
void Columns::gather_around_longest() {
  const auto right_to_left = std::views::reverse(left_to_right_);
  for (const Index column : left_to_right_) x_[column] = least_x(column, 0);
  std::vector<int> middle = x_;
  for (const Index column : right_to_left) middle[column] += x_[column] = most_x(column, 0);
  const int centre = middle[std::ranges::max_element(lengths_) - lengths_.begin()];

  std::ranges::fill(x_, INT_MIN / 2);
  for (const Index column : left_to_right_) {
    if (middle[column] >= centre) x_[column] = least_x(column, 0);
  }
  for (const Index column : right_to_left) {
    if (middle[column] < centre) x_[column] = most_x(column, 0);
  }
}

// Moves a column as near to the median of its neighbours as there is room.
void Columns::relax(Index column) {
  wishes_.clear();
  for (const Relation& pull : pulls_[column]) wishes_.push_back(x_[pull.column] + pull.distance);
  if (wishes_.empty()) return;
  std::ranges::sort(wishes_);
  const int median = (wishes_[(wishes_.size() - 1) / 2] + wishes_[wishes_.size() / 2]) / 2;
  x_[column] = least_x(column, most_x(column, median));
}

std::vector<int> Columns::place() && {
  if (x_.empty()) return {};
  gather_around_longest();
  for (int round = 0; round < kRelaxRounds; ++round) {
    for (const Index column : left_to_right_) relax(column);
    for (const Index column : std::views::reverse(left_to_right_)) relax(column);
  }
  for (std::size_t item = 0; item < shift_.size(); ++item) shift_[item] += x_[column_of_[item]];
  return std::move(shift_);
}

ColumnPlan Columns::plan() && {
  if (x_.empty()) return {};
  std::vector<Index> numbers(x_.size());
  for (Index number = 0; const Index column : left_to_right_) numbers[column] = number++;
  for (Index& column : column_of_) column = numbers[column];
  return {std::move(column_of_), numbers[std::ranges::max_element(lengths_) - lengths_.begin()],
          std::move(straight_)};
}

}  // namespace

ColumnPlan plan_columns(const Layers& layers, const Order& order, const PortOffsets& ports) {
  return Columns(layers, order, std::vector<Extent>(layers.item_count()), ports).plan();
}

std::vector<int> place_horizontally(const Layers& layers, const Order& order,
                                    const std::vector<Extent>& extents, const PortOffsets& ports) {
  return Columns(layers, order, extents, ports).place();
}

}  // namespace irlens::layout
