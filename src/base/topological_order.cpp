#include "base/topological_order.h"

namespace irlens {

std::vector<std::uint32_t> topological_order(const Buckets<std::uint32_t>& predecessors,
                                             const CycleHandler& on_cycle) {
  constexpr std::uint32_t kUnseen = UINT32_MAX;
  constexpr std::uint32_t kDone = UINT32_MAX - 1;
  std::vector<std::uint32_t> depth(predecessors.size(), kUnseen);
  std::vector<std::uint32_t> order;
  order.reserve(predecessors.size());
  std::vector<std::uint32_t> path;
  std::vector<std::uint32_t> progress;

  const auto enter = [&](std::uint32_t vertex) {
    depth[vertex] = static_cast<std::uint32_t>(path.size());
    path.push_back(vertex);
    progress.push_back(0);
  };
  for (std::uint32_t start = 0; start < predecessors.size(); ++start) {
    if (depth[start] == kUnseen) enter(start);
    while (!path.empty()) {
      const auto before = predecessors[path.back()];
      if (progress.back() == before.size()) {
        depth[path.back()] = kDone;
        order.push_back(path.back());
        path.pop_back();
        progress.pop_back();
        continue;
      }
      const std::uint32_t next = before[progress.back()++];
      if (depth[next] == kUnseen) {
        enter(next);
      } else if (depth[next] != kDone && on_cycle) {
        on_cycle(std::span(path).subspan(depth[next]));
      }
    }
  }
  return order;
}

}  // namespace irlens
