// Groups a graph's nodes by module, from the top down. At each level the children are contracted to
// one vertex each and sorted topologically. A module that lies on a cycle there is split.

#include "diagram/outline.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/topological_order.h"
#include "diagram/repeats.h"
#include "model/dataflow.h"

namespace irlens::diagram {
namespace {

constexpr std::size_t kLongRun = 8;
constexpr std::size_t kCrowd = 80;
constexpr std::size_t kCrowdedRun = 24;

// The nodes of a range, divided among its children.
struct Division {
  std::vector<Index> child_of;  // By offset in the range.
  Index child_count = 0;
  std::vector<Index> order;
  std::vector<bool> on_cycle;  // By child; empty if there is no cycle.
  Index edges = 0;
};

class OutlineBuilder {
 public:
  OutlineBuilder(const Model& model, const std::vector<ScopeId>& scopes, Outline& outline,
                 std::vector<Index>& places, const Series* series)
      : model_(model),
        scopes_(scopes),
        outline_(outline),
        places_(places),
        repeats_(model, series) {}

  Index build(Index begin, Index end, bool is_root);

 private:
  ScopeId scope_at(Index place) const { return scopes_[row(outline_.nodes[place])]; }
  ScopeId child_scope(ScopeId parent, Index place) const;
  Division divide(const Part& part, const std::vector<bool>& splittable) const;
  void keep_children_together(const Part& part, const Division& division);
  Division divide_without_cycles(const Part& part);
  void gather_crowd(Part& part);
  void gather_runs(Part& part);
  Index add(Part part);

  const Model& model_;
  const std::vector<ScopeId>& scopes_;
  Outline& outline_;
  std::vector<Index>& places_;
  RepeatFinder repeats_;
};

Index OutlineBuilder::add(Part part) {
  outline_.parts.push_back(std::move(part));
  return static_cast<Index>(outline_.parts.size() - 1);
}

// `none` for a node that lies in the parent itself.
ScopeId OutlineBuilder::child_scope(ScopeId parent, Index place) const {
  ScopeId scope = scope_at(place);
  if (scope == parent) return ScopeId::none;
  while (model_[scope].parent != parent) scope = model_[scope].parent;
  return scope;
}

// Each inner scope is one child, except that splittable nodes start another after any interruption.
Division OutlineBuilder::divide(const Part& part, const std::vector<bool>& splittable) const {
  Division division;
  std::map<ScopeId, Index> latest;
  for (Index offset = 0; offset < part.size(); ++offset) {
    const ScopeId scope = child_scope(part.scope, part.begin + offset);
    const auto [child, is_new] = latest.try_emplace(scope);
    if (is_new || scope == ScopeId::none ||
        (splittable[offset] && division.child_of.back() != child->second)) {
      child->second = division.child_count++;
    }
    division.child_of.push_back(child->second);
  }
  const Buckets<Index> predecessors(division.child_count, [&](auto add) {
    for (Index offset = 0; offset < part.size(); ++offset) {
      for_each_producer(model_, outline_.nodes[part.begin + offset], [&](NodeId producer) {
        // Later producers close a cycle of the graph itself, which no splitting would remove.
        const Index from = places_[row(producer)] - part.begin;
        if (from < offset && division.child_of[from] != division.child_of[offset]) {
          add(division.child_of[offset], division.child_of[from]);
        }
      });
    }
  });
  division.edges = static_cast<Index>(predecessors.all().size());
  division.order = topological_order(predecessors, [&](std::span<const Index> cycle) {
    division.on_cycle.resize(division.child_count);
    for (const Index child : cycle) division.on_cycle[child] = true;
  });
  return division;
}

// Sorts the nodes again, staying in one child for as long as it has a node that is ready. Compilers
// interleave modules, which would otherwise be split into many pieces.
void OutlineBuilder::keep_children_together(const Part& part, const Division& division) {
  std::vector<Index> waiting(part.size());
  const Buckets<Index> users(part.size(), [&](auto add) {
    for (Index offset = 0; offset < part.size(); ++offset) {
      for_each_producer(model_, outline_.nodes[part.begin + offset], [&](NodeId producer) {
        if (const Index from = places_[row(producer)] - part.begin; from < offset)
          add(from, offset);
      });
    }
  });
  for (const Index user : users.all()) ++waiting[user];
  std::set<Index> ready;
  std::set<std::pair<Index, Index>> ready_by_child;
  const auto make_ready = [&](Index offset) {
    ready.insert(offset);
    ready_by_child.emplace(division.child_of[offset], offset);
  };
  for (Index offset = 0; offset < part.size(); ++offset) {
    if (waiting[offset] == 0) make_ready(offset);
  }
  std::vector<NodeId> order;
  for (Index child = kNone; !ready.empty();) {
    const auto same = ready_by_child.lower_bound({child, 0});
    const Index offset =
        same != ready_by_child.end() && same->first == child ? same->second : *ready.begin();
    child = division.child_of[offset];
    ready.erase(offset);
    ready_by_child.erase({child, offset});
    order.push_back(outline_.nodes[part.begin + offset]);
    for (const Index user : users[offset]) {
      if (--waiting[user] == 0) make_ready(user);
    }
  }
  for (Index place = part.begin; const NodeId id : order)
    outline_.nodes[places_[row(id)] = place++] = id;
}

// First splits only the modules on cycles, such as a ReLU that is called twice. Splitting all of
// them is sure to work.
Division OutlineBuilder::divide_without_cycles(const Part& part) {
  std::vector<bool> splittable(part.size(), false);
  Division division = divide(part, splittable);
  if (division.on_cycle.empty()) return division;
  keep_children_together(part, division);
  division = divide(part, splittable);
  division.on_cycle.resize(division.child_count);
  for (Index offset = 0; offset < part.size(); ++offset) {
    splittable[offset] = division.on_cycle[division.child_of[offset]];
  }
  division = divide(part, splittable);
  return division.on_cycle.empty() ? division : divide(part, std::vector<bool>(part.size(), true));
}

void OutlineBuilder::gather_runs(Part& part) {
  std::vector<Index> children;
  const auto is_loose = [&](Index child) {
    return outline_.parts[child].kind == Part::Kind::node &&
           outline_.parts[child].scope == part.scope;
  };
  for (auto first = part.children.begin(); first != part.children.end();) {
    const auto last = std::max(first + 1, std::find_if_not(first, part.children.end(), is_loose));
    if (std::cmp_less(last - first, kLongRun)) {
      children.insert(children.end(), first, last);
    } else {
      const auto size = static_cast<Index>(last - first);
      const Index begin = outline_.parts[*first].begin;
      children.push_back(
          add({Part::Kind::run, false, part.scope, begin, begin + size, size, {first, last}}));
    }
    first = last;
  }
  part.children = std::move(children);
}

// Children that are too many for any picture are put into runs, in their order.
void OutlineBuilder::gather_crowd(Part& part) {
  while (part.children.size() > kCrowd) {
    const std::size_t count = part.children.size();
    const std::size_t runs = std::max(count / kCrowdedRun, kLongRun);
    std::vector<Index> children;
    for (std::size_t run = 0; run < runs; ++run) {
      const auto inner =
          std::span(part.children).first((run + 1) * count / runs).subspan(run * count / runs);
      children.push_back(add({Part::Kind::run,
                              false,
                              part.scope,
                              outline_.parts[inner.front()].begin,
                              outline_.parts[inner.back()].end,
                              static_cast<Index>(inner.size()),
                              {inner.begin(), inner.end()}}));
    }
    part.children = std::move(children);
    part.inner_edges = std::min(part.inner_edges, static_cast<Index>(2 * runs));
  }
}

Index OutlineBuilder::build(Index begin, Index end, bool is_root) {
  Part part{.scope = scope_at(begin), .begin = begin, .end = end};
  if (part.size() == 1 && !is_root) return add(part);
  part.kind = Part::Kind::module;
  for (Index place = begin; place < end; ++place) {
    part.scope = common_scope(model_, part.scope, scope_at(place));
  }

  const Division division = divide_without_cycles(part);
  const Buckets<NodeId> members(division.child_count, [&](auto add) {
    for (Index offset = 0; offset < part.size(); ++offset) {
      add(division.child_of[offset], outline_.nodes[begin + offset]);
    }
  });
  Index place = begin;
  for (const Index child : division.order) {
    for (const NodeId id : members[child]) outline_.nodes[places_[row(id)] = place++] = id;
  }
  place = begin;
  for (const Index child : division.order) {
    const auto size = static_cast<Index>(members[child].size());
    part.children.push_back(build(place, place + size, false));
    place += size;
  }
  part.inner_edges = division.edges;

  // Long runs of loose nodes, such as mask arithmetic, are folded so that the main blocks stand
  // out.
  const bool has_repeats = repeats_.gather(outline_, part);
  if (has_repeats && part.children.size() == 1 && !is_root) return part.children.front();
  if (has_repeats || (is_root && part.children.size() < part.size())) gather_runs(part);
  gather_crowd(part);
  return add(std::move(part));
}

}  // namespace

Outline outline_by_module(const Model& model, std::vector<NodeId> nodes,
                          const std::vector<ScopeId>& scopes, std::vector<Index>& scratch,
                          const Series* series) {
  Outline outline{.nodes = std::move(nodes)};
  for (Index place = 0; const NodeId id : outline.nodes) scratch[row(id)] = place++;
  outline.root = OutlineBuilder(model, scopes, outline, scratch, series)
                     .build(0, static_cast<Index>(outline.nodes.size()), true);
  for (const NodeId id : outline.nodes) scratch[row(id)] = kNone;
  return outline;
}

}  // namespace irlens::diagram
