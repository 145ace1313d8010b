// Splits a compound graph into clusters that are laid out one at a time, with ports on the borders
// that edges cross. Cycles are removed by reversing the edges that go against a topological order.

#include "layout/cluster.h"

#include <map>
#include <utility>

#include "base/topological_order.h"

namespace irlens::layout {
namespace {

class ClusterSplitter {
 public:
  explicit ClusterSplitter(const Problem& problem);
  Clusters split() &&;

 private:
  // The wires of one net: the one from its source, and those that begin at a frame's border.
  struct NetWires {
    Index net = 0;
    bool is_reversed = false;
    Index first_wire = kNone;
    std::map<Index, Index> leaving;   // By frame; in the cluster around it.
    std::map<Index, Index> entering;  // By frame; in its own cluster.
  };

  Index frame_of(Index box) const { return problem_.boxes[box].frame; }
  Cluster& cluster_in(Index frame) {
    return result_.clusters[frame == kNone ? 0 : cluster_[frame]];
  }
  Index new_point() { return result_.point_count++; }
  std::pair<Index, Index> siblings(Index a, Index b) const;
  std::vector<Index> order_siblings() const;
  Index connect(NetWires& wires, Index source, Index target, Index link);

  const Problem& problem_;
  Clusters result_;
  std::vector<Index> depth_;
  std::vector<Index> cluster_;
  std::vector<Index> vertex_;
  std::vector<Index> frames_to_enter_;
};

template <class T>
Index push(std::vector<T>& items, const T& item) {
  items.push_back(item);
  return static_cast<Index>(items.size() - 1);
}

ClusterSplitter::ClusterSplitter(const Problem& problem)
    : problem_(problem),
      depth_(problem.boxes.size()),
      cluster_(problem.boxes.size()),
      vertex_(problem.boxes.size()) {
  result_.clusters.emplace_back();
  for (Index box = 0; box < problem.boxes.size(); ++box) {
    if (frame_of(box) != kNone) depth_[box] = depth_[frame_of(box)] + 1;
    vertex_[box] = push(cluster_in(frame_of(box)).vertices, {Vertex::Kind::box, box});
    if (problem.boxes[box].is_frame) cluster_[box] = push(result_.clusters, {.frame = box});
  }
}

// The ancestors of two boxes that lie in the lowest cluster that holds both.
std::pair<Index, Index> ClusterSplitter::siblings(Index a, Index b) const {
  while (frame_of(a) != frame_of(b)) {
    Index& deeper = depth_[a] > depth_[b] ? a : b;
    deeper = frame_of(deeper);
  }
  return {a, b};
}

std::vector<Index> ClusterSplitter::order_siblings() const {
  const Buckets<Index> predecessors(problem_.boxes.size(), [&](auto add) {
    for (const Link& link : problem_.links) {
      const auto [from, to] = siblings(problem_.nets[link.net].source, link.target);
      add(to, from);
    }
  });
  std::vector<Index> place(problem_.boxes.size());
  Index next = 0;
  for (const Index box : topological_order(predecessors)) place[box] = next++;
  return place;
}

// Returns the point where the line ends.
Index ClusterSplitter::connect(NetWires& wires, Index source, Index target, Index link) {
  const auto add_wire = [&](Cluster& cluster, Index vertex, Index start, Index labelled = kNone) {
    return push(cluster.wires, {vertex, start, labelled, wires.net, wires.is_reversed});
  };
  if (wires.first_wire == kNone) {
    wires.first_wire = add_wire(cluster_in(frame_of(source)), vertex_[source], new_point(),
                                wires.is_reversed ? kNone : wires.net);
  }
  Index wire = wires.first_wire;
  const auto [from, to] = siblings(source, target);
  for (Index box = source; box != from; box = frame_of(box)) {
    const Index frame = frame_of(box);
    const auto [known, is_new] = wires.leaving.try_emplace(frame);
    if (is_new) {
      const Index point = new_point();
      Cluster& inside = cluster_in(frame);
      inside.pins.push_back({wire, push(inside.vertices, {Vertex::Kind::exit, point}), point});
      known->second = add_wire(cluster_in(frame_of(frame)), vertex_[frame], point);
    }
    wire = known->second;
  }
  for (Index box = target; box != to; box = frame_of(box))
    frames_to_enter_.push_back(frame_of(box));
  for (; !frames_to_enter_.empty(); frames_to_enter_.pop_back()) {
    const Index frame = frames_to_enter_.back();
    const auto [known, is_new] = wires.entering.try_emplace(frame);
    if (is_new) {
      const Index point = new_point();
      cluster_in(frame_of(frame)).pins.push_back({wire, vertex_[frame], point});
      Cluster& inside = cluster_in(frame);
      known->second = add_wire(inside, push(inside.vertices, {Vertex::Kind::entry, point}), point);
    }
    wire = known->second;
  }
  const Index end = new_point();
  cluster_in(frame_of(target)).pins.push_back({wire, vertex_[target], end, link});
  return end;
}

Clusters ClusterSplitter::split() && {
  const std::vector<Index> place = order_siblings();
  const Buckets<Index> links_of(problem_.nets.size(), [&](auto add) {
    for (Index link = 0; link < problem_.links.size(); ++link) add(problem_.links[link].net, link);
  });
  result_.routes.resize(problem_.links.size());
  for (Index net = 0; net < problem_.nets.size(); ++net) {
    NetWires wires{.net = net};
    const Index source = problem_.nets[net].source;
    for (const Index link : links_of[net]) {
      const Index target = problem_.links[link].target;
      const auto [from, to] = siblings(source, target);
      if (from == to) {
        result_.self_links.push_back(link);
      } else if (place[from] < place[to]) {
        result_.routes[link] = {connect(wires, source, target, link), false};
      } else {
        NetWires backward{.net = net, .is_reversed = true};
        result_.routes[link] = {connect(backward, target, source, link), true};
      }
    }
  }
  return std::move(result_);
}

}  // namespace

Clusters split_into_clusters(const Problem& problem) { return ClusterSplitter(problem).split(); }

}  // namespace irlens::layout
