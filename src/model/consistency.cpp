#include "model/consistency.h"

#include <utility>
#include <vector>

#include "base/fail.h"
#include "model/dataflow.h"
#include "model/nesting.h"

namespace irlens {
namespace {

void check_graphs(const Model& model) {
  std::vector<unsigned> depth(model.graphs().size(), 0);
  for (const GraphId id : graph_ids(model)) {
    const Graph& graph = model[id];
    const bool stands_alone =
        graph.role == Graph::Role::entry || graph.role == Graph::Role::function;
    if (stands_alone != (graph.parent == NodeId::none)) {
      fail("graph {} has a role that does not fit its parent", row(id));
    }
    for (const ValueId weight : graph.weights) {
      if (model[weight].tensor == TensorId::none) fail("weight {} has no tensor", row(weight));
    }
    if (stands_alone) continue;
    const GraphId outer = model[graph.parent].graph;
    if (outer >= id) fail("graph {} comes before the graph that it is in", row(id));
    depth[row(id)] = depth[row(outer)] + 1;
    if (depth[row(id)] > kMaxNesting) fail("graphs nest more than {} deep", kMaxNesting);
  }
}

void check_nodes(const Model& model) {
  std::vector<bool> is_produced(model.values().size());
  std::vector<std::int64_t> last_index(model.graphs().size(), -1);
  std::vector<bool> is_owned(model.graphs().size());
  for (const NodeId id : node_ids(model)) {
    const Node& node = model[id];
    if (!node.is_implied && std::exchange(last_index[row(node.graph)], node.index) >= node.index) {
      fail("node {} has an index that is out of order", row(id));
    }
    if (node.kind == Node::Kind::alias && node.inputs.size() != 1) {
      fail("node {} is an alias, but not of one value", row(id));
    }
    for (const ValueId output : node.outputs) {
      if (output == ValueId::none) continue;
      const Value& value = model[output];
      if (is_produced[row(output)] || value.graph != node.graph ||
          value.kind != Value::Kind::result) {
        fail("node {} cannot be the producer of value {}", row(id), row(output));
      }
      is_produced[row(output)] = true;
    }
    for (const Subgraph& subgraph : node.subgraphs) {
      if (model[subgraph.graph].role == Graph::Role::function) continue;
      if (model[subgraph.graph].parent != id || is_owned[row(subgraph.graph)]) {
        fail("node {} cannot be the parent of graph {}", row(id), row(subgraph.graph));
      }
      is_owned[row(subgraph.graph)] = true;
    }
  }
}

void check_tensors(const Model& model) {
  const auto is_dense = [&](TensorId id) {
    return id != TensorId::none && model[id].sparse_values == TensorId::none;
  };
  for (const Tensor& tensor : model.tensors()) {
    if (tensor.sparse_values == TensorId::none && tensor.sparse_indices == TensorId::none) continue;
    if (!is_dense(tensor.sparse_values) || !is_dense(tensor.sparse_indices)) {
      fail("a sparse tensor lacks dense values or indices");
    }
  }
}

}  // namespace

void check_consistency(const Model& model) {
  check_graphs(model);
  check_nodes(model);
  check_tensors(model);
}

}  // namespace irlens
