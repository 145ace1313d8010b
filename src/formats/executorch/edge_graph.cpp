#include "formats/executorch/edge_graph.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "model/metadata_keys.h"
#include "model/names.h"

namespace irlens::executorch {

using torch_export::operator_name;

EdgeGraph::EdgeGraph(Builder& builder, std::string_view text)
    : builder_(builder),
      document_(text),
      context_(builder),
      program_(context_, document_.root(), torch_export::pickled_weights(builder)) {
  index(program_.graph(), 0);
}

void EdgeGraph::index(const Json& graph, unsigned depth) {
  for (const Json& node : array_member(graph, "nodes")) {
    const Json* metadata = member(node, "metadata");
    if (const auto handle = parse_number<std::int64_t>(
            metadata == nullptr ? "" : string_member(*metadata, "debug_handle"))) {
      by_handle_.emplace(*handle, nodes_.size());
      nodes_.push_back({&node, &graph});
    }
    for (const Json& input : array_member(node, "inputs")) {
      const Json* inner = member(required(input, "arg"), "as_graph");
      if (inner != nullptr && depth < kMaxNesting) index(required(*inner, "graph"), depth + 1);
    }
  }
}

template <class Rank>
EdgeGraph::EdgeNode* EdgeGraph::best_with(std::int64_t handle, Rank rank) {
  EdgeNode* best = nullptr;
  for (auto [at, end] = by_handle_.equal_range(handle); at != end; ++at) {
    builder_.charge_memory(1);
    if (best == nullptr || rank(nodes_[at->second]) > rank(*best)) best = &nodes_[at->second];
  }
  return best;
}

Origin EdgeGraph::origin_of(const EdgeNode& node) {
  return {"edge", builder_.copy(string_member(*node.json, "name")),
          builder_.copy(operator_name(*node.json))};
}

void EdgeGraph::describe(NodeId id, const EdgeNode& source) {
  builder_[id].origins = builder_.copy_one(origin_of(source));
  context_.provenance.locate(builder_[id], *source.json);
}

bool EdgeGraph::describe_kernel(NodeId id, std::int64_t handle) {
  const auto agrees = [op = bare_op(builder_[id].op)](const EdgeNode& node) {
    return bare_op(operator_name(*node.json)) == op;
  };
  EdgeNode* source = best_with(
      handle, [&](const EdgeNode& node) { return std::pair(agrees(node), !node.is_claimed); });
  if (source == nullptr) return false;
  source->is_claimed = true;
  describe(id, *source);
  return agrees(*source);
}

void EdgeGraph::describe_delegate(NodeId id, std::span<const std::int64_t> handles,
                                  std::span<const NodeId> payload_nodes) {
  std::set<const EdgeNode*> absorbed;  // In the order of the graph.
  for (const std::int64_t handle : handles) {
    EdgeNode* node =
        best_with(handle, [](const EdgeNode& candidate) { return !candidate.is_claimed; });
    if (node != nullptr && !std::exchange(node->is_claimed, true)) absorbed.insert(node);
  }
  if (absorbed.empty()) return;
  const Json& graph = *(*absorbed.begin())->graph;
  std::vector<Origin> origins;
  std::vector<const Json*> outermost;
  for (const EdgeNode* node : absorbed) {
    origins.push_back(origin_of(*node));
    if (node->graph == &graph) outermost.push_back(node->json);
  }
  builder_[id].origins = builder_.copy(origins);
  if (payload_nodes.empty())
    builder_.attach(keys::kAbsorbed, program_.read_part(graph, outermost, "edge dialect", id));

  for (const NodeId inner : payload_nodes) {
    const auto* handle = find<std::int64_t>(builder_[inner].metadata, keys::kDebugHandle);
    const EdgeNode* source =
        handle == nullptr ? nullptr : best_with(*handle, [&](const EdgeNode& node) {
          return std::pair(absorbed.contains(&node),
                           operator_name(*node.json).find("quantize") == std::string_view::npos);
        });
    if (absorbed.contains(source)) describe(inner, *source);
  }
}

}  // namespace irlens::executorch
