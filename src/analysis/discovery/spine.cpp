#include "analysis/discovery/spine.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace irlens::discovery {
namespace {

// The input of an attention block comes back at up to four positions.
constexpr std::size_t kSharedFrom = 6;
constexpr int kGathersFrom = 4;

struct Member {
  Index position = kNone;
  Index branches_at = kNone;  // The last position that it depends on.
  Range comes_back;           // The first and the last position that depend on it directly.
  Index bypass_end = 0;       // The last of those that it reaches through no shared value.
  Range slack{0, kNone};
  bool is_shared = false;
  bool gathers = false;  // It reads many positions, as the concatenations of a DenseNet do.
};

class SpineFinder {
 public:
  SpineFinder(const MainFlow& flow, std::span<const Index> steps, const std::vector<Index>& places)
      : flow_(flow), steps_(steps), places_(places), members_(steps.size()) {}

  std::vector<Index> heaviest_path();
  void look_down();
  void look_up();
  std::vector<Member> members() && { return std::move(members_); }

 private:
  template <class Visit>
  void for_each(const Buckets<Index>& neighbours, Index place, Visit visit) const {
    for (const Index step : neighbours[steps_[place]]) {
      if (places_[step] != kNone) visit(places_[step]);
    }
  }

  const MainFlow& flow_;
  std::span<const Index> steps_;
  const std::vector<Index>& places_;
  std::vector<Member> members_;
};

std::vector<Index> SpineFinder::heaviest_path() {
  constexpr std::uint64_t kProduct = 1000;
  std::vector<std::uint64_t> weights(steps_.size());
  std::vector<Index> previous(steps_.size(), kNone);
  for (Index place = 0; place < steps_.size(); ++place) {
    for_each(flow_.producers, place, [&](Index from) {
      if (previous[place] == kNone || weights[from] > weights[previous[place]])
        previous[place] = from;
    });
    weights[place] = (previous[place] == kNone ? 0 : weights[previous[place]]) + 1 +
                     kProduct * flow_.steps[steps_[place]].contents.products;
  }
  std::vector<Index> path;
  for (auto place = static_cast<Index>(std::ranges::max_element(weights) - weights.begin());
       place != kNone; place = previous[place])
    path.push_back(place);
  std::ranges::reverse(path);
  for (Index position = 0; Index & place : path) {
    members_[place].position = position++;
    place = steps_[place];
  }
  return path;
}

void SpineFinder::look_down() {
  std::vector<Index> ends;
  for (auto place = static_cast<Index>(steps_.size()); place-- > 0;) {
    Member& own = members_[place];
    ends.clear();
    int from_spine = 0;
    for_each(flow_.producers, place,
             [&](Index from) { from_spine += members_[from].position == kNone ? 0 : 1; });
    own.gathers = from_spine >= kGathersFrom;
    for_each(flow_.users, place, [&](Index to) {
      const Member& user = members_[to];
      const Range back =
          user.position == kNone ? user.comes_back : Range{user.position, user.position};
      if (back.is_empty()) return;
      own.comes_back = {std::min(own.comes_back.first, back.first),
                        std::max(own.comes_back.last, back.last)};
      ends.push_back(back.last);
      if (user.position == kNone ? !user.is_shared : !user.gathers)
        own.bypass_end =
            std::max(own.bypass_end, user.position == kNone ? user.bypass_end : user.position);
    });
    own.is_shared = flow_.steps[steps_[place]].gives_indices && own.position != kNone;
    if (own.is_shared || ends.size() < kSharedFrom) continue;
    std::ranges::sort(ends);
    own.is_shared =
        std::cmp_greater_equal(std::ranges::unique(ends).begin() - ends.begin(), kSharedFrom);
  }
}

void SpineFinder::look_up() {
  for (Index place = 0; place < steps_.size(); ++place) {
    Member& own = members_[place];
    if (own.position != kNone) continue;
    own.slack.last = own.comes_back.first;
    Range of_producers;
    for_each(flow_.producers, place, [&](Index from) {
      const Member& producer = members_[from];
      const Index at = producer.position == kNone ? producer.branches_at : producer.position;
      own.slack.first =
          std::max(own.slack.first,
                   producer.position == kNone ? producer.slack.first : producer.position + 1);
      if (producer.is_shared) return;
      if (at != kNone && (own.branches_at == kNone || at > own.branches_at)) own.branches_at = at;
      const Range range = producer.position == kNone ? producer.comes_back : Range{at, at};
      if (!range.is_empty() && (of_producers.is_empty() || range.last > of_producers.last))
        of_producers = range;
    });
    // What only leads to an output, such as a new cache entry, stays with what it is made from.
    if (own.comes_back.is_empty()) own.comes_back = of_producers;
  }
}

}  // namespace

Spine::Spine(const MainFlow& flow, std::span<const Index> members, std::vector<Index>& scratch) {
  for (Index place = 0; const Index step : members) scratch[step] = place++;
  SpineFinder finder(flow, members, scratch);
  steps = finder.heaviest_path();
  finder.look_down();
  finder.look_up();
  for (const Index step : members) scratch[step] = kNone;

  sums.resize(steps.size() + 1);
  for (Index place = 0; const Member& own : std::move(finder).members()) {
    const Index step = members[place++];
    if (own.position != kNone) {
      sums[own.position + 1] += flow.steps[step].contents;
      if (!own.is_shared && own.bypass_end > own.position + 1)
        bypasses.push_back({own.position, own.bypass_end});
      continue;
    }
    Range range = own.comes_back;
    if (own.branches_at != kNone && own.bypass_end > 0 && !own.is_shared) {
      range.first = std::min(range.first, own.branches_at + 1);
      sums[own.bypass_end + 1] += flow.steps[step].contents;
    }
    beside.push_back({step, range, own.slack});
  }
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i] += sums[i - 1];
}

}  // namespace irlens::discovery
