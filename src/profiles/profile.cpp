#include "profiles/profile.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "model/dataflow.h"

namespace irlens {

void Profile::subtract_nested(const Model& model) {
  const std::vector<std::optional<double>> whole = nodes;
  // A body that several nodes call is charged to the first of them that was timed.
  std::vector<NodeId> callers(model.graphs().size(), NodeId::none);
  for (const NodeId id : node_ids(model)) {
    for (const Subgraph& inner : model[id].subgraphs) {
      NodeId& caller = callers[row(inner.graph)];
      if (caller == NodeId::none || (!whole[row(caller)] && whole[row(id)])) caller = id;
    }
  }
  for (const NodeId id : node_ids(model)) {
    const std::optional<double> own = whole[row(id)];
    NodeId outer = id;
    for (unsigned depth = 0; own && depth < model.graphs().size(); ++depth) {
      outer = callers[row(model[outer].graph)];
      if (outer == NodeId::none) break;
      if (std::optional<double>& amount = nodes[row(outer)]) {
        // Nodes that ran side by side can take longer than their loop did.
        amount = std::max(0.0, *amount - *own);
        break;
      }
    }
  }
}

void Profile::divide_by(std::size_t runs) {
  const auto count = static_cast<double>(runs);
  for (std::optional<double>& amount : nodes) {
    if (amount) *amount /= count;
  }
  for (double& amount : std::views::values(unassigned)) amount /= count;
  if (whole_run) *whole_run /= count;
}

std::string runs_text(std::size_t runs) {
  if (runs <= 1) return "the only run, which includes warming up";
  if (runs == 2) return "the second of two runs";
  return concat("the mean of ", counted(runs - 1, "run"), ", after one for warming up");
}

}  // namespace irlens
