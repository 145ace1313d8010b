#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "formats/torch_export/program.h"

namespace irlens::executorch {

/// One method's edge graph in an ETRecord, indexed by debug handle. Nodes that come from one
/// operator, such as a convolution and the quantizers around it, share a handle but may end up in
/// different instructions. So each instruction claims its own node, and kernel calls must claim
/// before delegate calls.
class EdgeGraph {
 public:
  EdgeGraph(Builder& builder, std::string_view text);

  const Json& root() const { return document_.root(); }

  /// Gives a kernel call its origin and source line. Returns whether the origin has the same
  /// operator.
  bool describe_kernel(NodeId id, std::int64_t handle);

  /// Gives a delegate call its origins. If it has no payload nodes, they also become its subgraph.
  void describe_delegate(NodeId id, std::span<const std::int64_t> handles,
                         std::span<const NodeId> payload_nodes);

 private:
  struct EdgeNode {
    const Json* json;
    const Json* graph;
    bool is_claimed = false;
  };

  void index(const Json& graph, unsigned depth);
  Origin origin_of(const EdgeNode& node);
  void describe(NodeId id, const EdgeNode& source);
  /// The node with this handle that `rank` rates highest, and of those the first. Null if none has
  /// it.
  template <class Rank>
  EdgeNode* best_with(std::int64_t handle, Rank rank);

  Builder& builder_;
  JsonDocument document_;
  torch_export::Context context_;
  torch_export::Program program_;
  std::vector<EdgeNode> nodes_;
  std::multimap<std::int64_t, std::size_t> by_handle_;
};

}  // namespace irlens::executorch
