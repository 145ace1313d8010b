// Turns a spine's segments into groups, and goes on with the branches that lie beside it.

#include "analysis/discovery/groups.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/discovery/segments.h"
#include "base/arithmetic.h"

namespace irlens::discovery {
namespace {

// A group of up to this many operators is read without inner groups, unless those have names.
constexpr Index kReadableGroup = 24;
constexpr std::size_t kSmallestBranch = 4;
constexpr unsigned kDeepestBranch = 6;

bool is_attention(const Contents& inside) {
  constexpr Index kMostMatmuls = 6;
  // A softmax may be spelled out.
  if (inside.exponentials == 1 && inside.reductions > 0 && inside.matmuls >= 4 &&
      inside.matmuls <= kMostMatmuls)
    return inside.activations == 0;
  return inside.attentions + inside.softmaxes == 1 && inside.matmuls <= kMostMatmuls &&
         (inside.attentions == 1 || inside.matmuls >= 2) && inside.activations == 0;
}

bool is_feed_forward(const Contents& inside) {
  return inside.products == inside.matmuls && (inside.matmuls == 2 || inside.matmuls == 3) &&
         inside.activations > 0 && inside.softmaxes == 0;
}

bool is_normalization(const Contents& inside) {
  return inside.products == 0 && inside.activations == 0 && inside.softmaxes == 0 &&
         inside.reductions > 0 && inside.roots == 1;
}

class GroupFinder {
 public:
  GroupFinder(const Model& model, const Operators& operators, const MainFlow& flow)
      : model_(model),
        operators_(operators),
        flow_(flow),
        groups_(1),
        scratch_(flow.steps.size(), kNone) {}
  std::vector<Group> find() &&;

 private:
  struct Division {
    const Spine& spine;
    std::vector<Index> group_at;    // By position: the innermost.
    std::map<Index, Range> ranges;  // By group.
  };

  Index add(Index parent, std::string_view what, std::uint64_t pattern);
  std::string_view what_is(const Spine& spine, const Segment& segment) const;
  void add_segment(Division& division, const Segment& segment, Index parent, Index parent_size);
  std::vector<std::vector<Index>> components_of(std::vector<Spine::Branch> branches);
  void add_branches(std::span<std::vector<Index>> branches, Index parent, unsigned depth);
  void divide(const std::vector<Index>& members, Index parent, unsigned depth);

  const Model& model_;
  const Operators& operators_;
  const MainFlow& flow_;
  std::vector<Group> groups_;
  std::vector<Index> scratch_;
};

// Without a pattern, it is like no other group.
Index GroupFinder::add(Index parent, std::string_view what, std::uint64_t pattern) {
  groups_.push_back({parent, what, pattern != 0 ? pattern : 2 * groups_.size()});
  return static_cast<Index>(groups_.size() - 1);
}

std::string_view GroupFinder::what_is(const Spine& spine, const Segment& segment) const {
  using enum Segment::Kind;
  const Contents inside = spine.contents(segment.range);
  if (segment.kind == stage) return "stage";
  if (segment.kind == part) return "part";
  if (is_attention(inside) && segment.kind == region) return "attention";
  if (is_normalization(inside)) return "normalization";
  if (segment.kind == period)
    return inside.attentions + inside.softmaxes + inside.exponentials > 0 && inside.products > 1
               ? "layer"
               : "block";
  const NodeId exit =
      segment.kind == region ? flow_.steps[spine.steps[segment.exit]].node : NodeId::none;
  if (exit == NodeId::none || inside.products == 0 ||
      (operators_.canonical(model_[exit]) != "add" && model_[exit].op != "Sum"))
    return {};
  return is_feed_forward(inside) ? "feed_forward" : "residual";
}

void GroupFinder::add_segment(Division& division, const Segment& segment, Index parent,
                              Index parent_size) {
  if (segment.kind == Segment::Kind::step && !segment.is_repeated) {
    division.group_at[segment.range.first] = parent;
    return;
  }
  const Contents inside = division.spine.contents(segment.range);
  const std::string_view what = what_is(division.spine, segment);
  const bool says_nothing =
      what.empty() ? parent_size <= kReadableGroup || groups_[parent].what == "attention"
                   : what == groups_[parent].what && what != "part" && what != "residual";
  if (segment.is_repeated || (!says_nothing && inside.size < parent_size)) {
    parent = add(parent, what,
                 !segment.is_repeated    ? 0
                 : segment.has_own_sizes ? inside.operators | 1U
                                         : inside.signature << 1U);
    if (segment.exit != kNone) groups_[parent].exit = division.spine.steps[segment.exit];
    parent_size = inside.size;
    division.ranges[parent] = segment.range;
  }
  division.group_at[segment.range.first] = parent;
  for (const Segment& child : segment.children) add_segment(division, child, parent, parent_size);
}

// Connected steps stay apart if the spine would have to both feed and wait for their group.
std::vector<std::vector<Index>> GroupFinder::components_of(std::vector<Spine::Branch> branches) {
  std::vector<Index> leaders(branches.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](Index place) {
    while (leaders[place] != place) place = leaders[place] = leaders[leaders[place]];
    return place;
  };
  for (Index place = 0; place < branches.size(); ++place) {
    for (const Index producer : flow_.producers[branches[place].step]) {
      if (scratch_[producer] == kNone) continue;
      const Index own = leader_of(place);
      const Index other = leader_of(scratch_[producer]);
      const Range both{std::max(branches[own].slack.first, branches[other].slack.first),
                       std::min(branches[own].slack.last, branches[other].slack.last)};
      if (!both.is_empty()) branches[leaders[own] = other].slack = both;
    }
    scratch_[branches[place].step] = place;
  }
  std::vector<std::vector<Index>> components(branches.size());
  for (Index place = 0; const Spine::Branch& branch : branches) {
    components[leader_of(place++)].push_back(branch.step);
    scratch_[branch.step] = kNone;
  }
  std::erase_if(components, [](const auto& component) { return component.empty(); });
  return components;
}

void GroupFinder::add_branches(std::span<std::vector<Index>> branches, Index parent,
                               unsigned depth) {
  if (branches.size() > kMostChildren / 2) {
    const std::size_t parts = std::min(kParts, branches.size() / (kMostChildren / 4));
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t first = part * branches.size() / parts;
      add_branches(branches.subspan(first, (part + 1) * branches.size() / parts - first),
                   add(parent, "branches", 0), depth);
    }
    return;
  }
  for (std::vector<Index>& branch : branches) {
    const Index group = branch.size() < kSmallestBranch ? parent : add(parent, {}, 0);
    if (branch.size() > kReadableGroup && depth < kDeepestBranch) {
      divide(branch, group, depth + 1);
    } else {
      std::ranges::copy(branch, std::back_inserter(groups_[group].steps));
    }
  }
}

void GroupFinder::divide(const std::vector<Index>& members, Index parent, unsigned depth) {
  const Spine spine(flow_, members, scratch_);
  Division division{spine, std::vector<Index>(spine.steps.size(), parent), {}};
  for (const Segment& segment : segments_of(model_, flow_, spine))
    add_segment(division, segment, parent, static_cast<Index>(members.size()));
  for (Index position = 0; const Index step : spine.steps)
    groups_[division.group_at[position++]].steps.push_back(step);

  std::map<Index, std::vector<Spine::Branch>> beside;  // By the innermost group that is their home.
  for (const Spine::Branch& branch : spine.beside) {
    if (flow_.steps[branch.step].node == NodeId::none) continue;
    const Range range = branch.home;
    Index group = range.is_empty() ? parent : division.group_at[range.last];
    while (group != parent && !division.ranges[group].holds(range)) group = groups_[group].parent;
    beside[group].push_back(branch);
  }
  for (auto& [group, steps] : beside) {
    if (steps.size() <= (group == 0 ? kSmallestBranch : kReadableGroup)) {
      std::ranges::transform(steps, std::back_inserter(groups_[group].steps), &Spine::Branch::step);
    } else {
      std::vector<std::vector<Index>> branches = components_of(std::move(steps));
      add_branches(branches, group, depth);
    }
  }
}

std::vector<Group> GroupFinder::find() && {
  std::vector<Index> all(flow_.steps.size());
  std::iota(all.begin(), all.end(), 0);
  divide(all, 0, 0);
  return std::move(groups_);
}

}  // namespace

std::vector<Group> find_groups(const Model& model, const Operators& operators,
                               const MainFlow& flow) {
  return GroupFinder(model, operators, flow).find();
}

}  // namespace irlens::discovery
