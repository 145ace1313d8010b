#include "analysis/cost/traffic_counts.h"

#include <algorithm>
#include <iterator>

#include "analysis/weights/weight_owners.h"
#include "dialects/traffic.h"
#include "model/dataflow.h"

namespace irlens {
namespace {

// By graph: whether it is inside a node that runs as one kernel.
std::vector<bool> covered_graphs(const Model& model, std::vector<NodeId> kernels) {
  std::vector<bool> is_covered(model.graphs().size());
  while (!kernels.empty()) {
    const Node& node = model[kernels.back()];
    kernels.pop_back();
    for (const Subgraph& inner : node.subgraphs) {
      if (is_covered[row(inner.graph)]) continue;
      is_covered[row(inner.graph)] = true;
      std::ranges::copy(model[inner.graph].nodes, std::back_inserter(kernels));
    }
  }
  return is_covered;
}

Workload::OwnCost own_cost(std::optional<std::uint64_t> bytes, const Movement& movement) {
  return {bytes.value_or(0), bytes ? Gap::Cause::none : cause_of(movement.missing),
          movement.covers_subgraphs};
}

}  // namespace

void Traffic::add(const Traffic& more) {
  read.add(more.read);
  written.add(more.written);
  macs.add(more.macs);
  for (Amount* sum : {&read, &written, &macs}) sum->is_exact &= sum->known != UINT64_MAX;
}

double Traffic::bytes() const {
  return static_cast<double>(read.known) + static_cast<double>(written.known);
}

std::optional<double> Traffic::intensity() const {
  if (!is_exact() || bytes() == 0) return std::nullopt;
  return static_cast<double>(macs.known) / bytes();
}

TrafficCounts::TrafficCounts(const Model& model, const Operators& operators, const Workload& work)
    : nodes(model.nodes().size()) {
  Movements movements(model, operators);
  std::vector<Workload::OwnCost> reads(nodes.size());
  std::vector<Workload::OwnCost> writes(nodes.size());
  std::vector<NodeId> kernels;
  for (const NodeId id : node_ids(model)) {
    if (!work.includes(id)) continue;
    const Node& node = model[id];
    const Movement movement = movements.of(node);
    reads[row(id)] = own_cost(movement.read, movement);
    writes[row(id)] = own_cost(movement.written, movement);
    if (movement.read.value_or(0) > 0 && hides_weights(model, operators, node))
      reads[row(id)].cause = Gap::Cause::weights;
    if (movement.covers_subgraphs && !node.subgraphs.empty()) kernels.push_back(id);
  }
  const Workload read(work, reads);
  const Workload written(work, writes);
  const std::vector<bool> is_covered = covered_graphs(model, kernels);

  Traffic total;
  for (const NodeId id : node_ids(model)) {
    const GraphId graph = model[id].graph;
    if (work.layer(graph) == Workload::Layer::function || is_covered[row(graph)]) continue;
    const bool covers = reads[row(id)].covers_subgraphs;
    nodes[row(id)].add(
        {read.cost(id), written.cost(id), covers ? work.cost_with_subgraphs(id) : work.cost(id)});
    total.add(nodes[row(id)]);
  }
  std::vector<std::pair<NodeId, Gap::Cause>> causes;
  std::ranges::set_union(read.causes(), written.causes(), std::back_inserter(causes));
  for (const auto& [id, cause] : causes) add_gap(gaps, model, cause, id);
  if (total.read.known == UINT64_MAX || total.written.known == UINT64_MAX)
    add_gap(gaps, model, Gap::Cause::overflow, NodeId::none);
}

}  // namespace irlens
